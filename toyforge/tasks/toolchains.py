"""Tasks that manage toolchains."""

import shlex

from invoke.context import Context

from toyforge.base import console
from toyforge.tasks.command_line import user_path
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import workspace_for
from toyforge.tasks.render import print_json, print_table, styled


@task(json="Print JSON.")
def toolchain_list(_: Context, json: bool = False) -> None:
    """Show the installed and the pinned toolchains; * marks the one in use."""
    from toyforge.toolchain.manage import list_toolchains

    listings = list_toolchains(workspace_for())
    if json:
        print_json(listings)
        return
    assertions = {True: "on", False: "off", None: ""}
    print_table(
        ("", "name", "version", "assertions", "prefix"),
        (
            (
                "*" if each.selected else "",
                each.name,
                "damaged" if each.damaged else each.version,
                assertions[each.assertions],
                each.prefix or "not installed",
            )
            for each in listings
        ),
    )


@task(name="The toolchain; by default the one in use.")
def toolchain_install(_: Context, name: str | None = None) -> None:
    """Install a prebuilt or a published toolchain, and print its prefix."""
    from toyforge.toolchain.select import ensure

    toolchain = ensure(workspace_for(), name, retry_update=True)
    console.say(f"{toolchain} is installed")
    print(toolchain.prefix)


@task(name="A toolchain's name or id, or the prefix of any MLIR install.")
def toolchain_use(_: Context, name: str) -> None:
    """Make a toolchain this workspace's default."""
    from toyforge.toolchain.manage import use

    workspace = workspace_for()
    console.say(f"{workspace.settings_file} now selects {use(workspace, name)}")


@task(
    name="Only this one of toyforge's own locks.",
    platform="A conda platform, such as linux-aarch64; by default this machine's.",
    update="In a project: take today's packages and defaults, even where the locked ones still fit.",
)
def toolchain_lock(_: Context, name: str | None = None, platform: str | None = None, update: bool = False) -> None:
    """Bring a project's toyforge.lock in line with its settings; in a checkout, solve toyforge's own locks again."""
    from toyforge.toolchain.manage import lock
    from toyforge.toolchain.pinned.locking import relock

    workspace = workspace_for()
    if name or not workspace.has_pin:
        print(*lock(workspace, name, platform), sep="\n")
        return
    if not relock(workspace, [platform] if platform else [], update):
        console.say("The lock is up to date" + ("" if update else "; --update would take newer packages"))
    print(workspace.lock_file)


@task(name="A toolchain's name or id.")
def toolchain_remove(_: Context, name: str) -> None:
    """Delete a toolchain from the cache."""
    from toyforge.toolchain.manage import remove, remove_damaged

    workspace = workspace_for()
    # Where a healthy toolchain has the same name, the damaged one is the one that is meant.
    damaged = remove_damaged(workspace, name)
    console.say(f"Removed {', '.join(map(str, damaged)) or remove(workspace, name)}")


@task(json="Print JSON.")
def toolchain_verify(_: Context, toolchain: str | None = None, json: bool = False) -> None:
    """Run small programs against a toolchain, and show what it can do."""
    from toyforge.toolchain.probes.verify import run_probes
    from toyforge.toolchain.select import ensure

    workspace = workspace_for(toolchain=toolchain)
    chosen = ensure(workspace)
    console.say(f"Using {chosen}")
    results = run_probes(workspace, chosen)
    if json:
        print_json(results)
    else:
        styles = {"pass": "green", "absent": "dim"}
        rows = ((each.probe, styled(each.status, styles.get(each.status, "red")), each.detail) for each in results)
        print_table(("probe", "result", ""), rows)
    finish(not all(each.is_acceptable for each in results))


@task(name="The toolchain; by default the one in use.", output="The new file, or a folder for it.")
def toolchain_export(_: Context, name: str | None = None, output: str | None = None) -> None:
    """Pack a toolchain into one file, for other machines."""
    from toyforge.base.files import sha256_of
    from toyforge.toolchain.import_export import export_toolchain

    archive = export_toolchain(workspace_for(), name, user_path(output))
    console.say(f"{console.size(archive.stat().st_size)}, SHA-256 {sha256_of(archive)}")
    print(archive)


@task(
    archive="A file or a URL from toolchain-export.",
    sha256="The hash that the file must have.",
    prefix="Install into this empty folder, not into the cache.",
)
def toolchain_import(_: Context, archive: str, sha256: str | None = None, prefix: str | None = None) -> None:
    """Install an exported toolchain, and print its prefix."""
    from toyforge.toolchain.import_export import import_toolchain

    toolchain = import_toolchain(workspace_for(), archive, sha256, user_path(prefix))
    choice = shlex.quote(str(toolchain.prefix)) if prefix else toolchain.manifest.name_anywhere
    console.say(f"{toolchain} is installed. To select it: `toyforge toolchain-use {choice}`")
    print(toolchain.prefix)
