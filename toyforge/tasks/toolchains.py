"""Tasks that list, install, select, check, move and remove toolchains."""

import shlex

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.tasks.command_line import user_path
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import project_here
from toyforge.tasks.render import print_json, print_table, styled

NAME_HELP = "Another way to give TOOLCHAIN, as --toolchain is."
_OR_IN_USE = "A toolchain's name, id or prefix; by default the one in use."


def one_toolchain(toolchain: str | None, name: str | None) -> str | None:
    """Return the toolchain that is named by a bare word, by --toolchain or by --name."""
    if toolchain and name and toolchain != name:
        raise UsageError("two toolchains are named", "Name one, without --name.")
    return toolchain or name


def _required(choice: str | None) -> str:
    if not choice:
        raise UsageError("no toolchain is named", "`toyforge toolchain-list` shows the names.")
    return choice


@task(json="Print JSON.")
def toolchain_list(_: Context, json: bool = False) -> None:
    """Show the installed and the pinned toolchains; * marks the one in use."""
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.inventory import list_toolchains

    listings = list_toolchains(resolver_for(project_here().workspace))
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
                each.overlay or each.prefix or "not installed",
            )
            for each in listings
        ),
    )


@task(
    optional_word="toolchain",
    toolchain=_OR_IN_USE,
    name=NAME_HELP,
    part="Also make this part now, and not on first need; `doctor` lists them. May be repeated.",
)
def toolchain_install(
    _: Context, toolchain: str | None = None, name: str | None = None, part: list[str] | None = None
) -> None:
    """Install a prebuilt or a published toolchain, and print the prefix to give a project."""
    from toyforge.project.detection import ensure_detection
    from toyforge.project.parts import provide_named
    from toyforge.project.toolchains import chosen_toolchain, environment_with
    from toyforge.toolchain.install import ensure
    from toyforge.toolchain.parts.kinds import part_named

    project, parts = project_here(), [part_named(each) for each in part or ()]
    workspace = project.workspace
    installed = ensure(chosen_toolchain(workspace, one_toolchain(toolchain, name)), retry_update=True)
    console.say(f"{installed} is installed in {installed.prefix}")
    provide_named(project, installed, parts)
    environment = environment_with(project, installed)
    ensure_detection(workspace, environment)
    print(environment.overlay)


@task(
    optional_word="toolchain", toolchain="A toolchain's name or id, or the prefix of any MLIR install.", name=NAME_HELP
)
def toolchain_use(_: Context, toolchain: str | None = None, name: str | None = None) -> None:
    """Make a toolchain this workspace's default."""
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.inventory import select

    choice, workspace = _required(one_toolchain(toolchain, name)), project_here().workspace
    selected = select(resolver_for(workspace), workspace.settings_file, choice)
    console.say(f"{workspace.settings_file} now selects {selected}")


@task(optional_word="toolchain", toolchain="A toolchain's name or id.", name=NAME_HELP)
def toolchain_remove(_: Context, toolchain: str | None = None, name: str | None = None) -> None:
    """Delete a toolchain from the cache."""
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.inventory import remove

    choice = _required(one_toolchain(toolchain, name))
    console.say(f"Removed {remove(resolver_for(project_here().workspace), choice)}")


@task(optional_word="toolchain", toolchain=_OR_IN_USE, json="Print JSON.")
def toolchain_verify(_: Context, toolchain: str | None = None, json: bool = False) -> None:
    """Run small programs against a toolchain, and show what it can do."""
    from toyforge.project.toolchains import ensure_toolchain, site_of
    from toyforge.toolchain.probes import run_probes

    workspace = project_here().workspace
    chosen = ensure_toolchain(workspace, toolchain)
    console.say(f"Using {chosen}")
    results = run_probes(site_of(workspace), chosen)
    if json:
        print_json(results)
    else:
        styles = {"pass": "green", "absent": "dim"}
        rows = ((each.probe, styled(each.status, styles.get(each.status, "red")), each.detail) for each in results)
        print_table(("probe", "result", ""), rows)
    finish(not all(each.is_acceptable for each in results))


@task(optional_word="toolchain", toolchain=_OR_IN_USE, name=NAME_HELP, output="The new file, or a folder for it.")
def toolchain_export(
    _: Context, toolchain: str | None = None, name: str | None = None, output: str | None = None
) -> None:
    """Pack a toolchain and its parts into one file, for other machines."""
    from toyforge.base.files import sha256_of
    from toyforge.project.toolchains import ensure_toolchain, site_of
    from toyforge.toolchain.archive import export_toolchain

    target, workspace = user_path(output), project_here().workspace
    archive = export_toolchain(site_of(workspace), ensure_toolchain(workspace, one_toolchain(toolchain, name)), target)
    console.say(f"{console.size(archive.stat().st_size)}, SHA-256 {sha256_of(archive)}")
    print(archive)


@task(
    archive="A file or a URL from toolchain-export.",
    sha256="The hash that the file must have.",
    prefix="Install into this empty folder, not into the cache.",
)
def toolchain_import(_: Context, archive: str, sha256: str | None = None, prefix: str | None = None) -> None:
    """Install an exported toolchain, and print its prefix."""
    from toyforge.project.toolchains import site_of
    from toyforge.toolchain.archive import import_toolchain

    toolchain = import_toolchain(site_of(project_here().workspace), archive, sha256, user_path(prefix))
    choice = shlex.quote(str(toolchain.prefix)) if prefix else toolchain.manifest.name_anywhere
    console.say(f"{toolchain} is installed. To select it: `toyforge toolchain-use {choice}`")
    print(toolchain.prefix)
