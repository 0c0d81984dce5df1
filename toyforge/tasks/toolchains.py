"""Tasks that manage toolchains."""

from invoke.context import Context

from toyforge.base import console
from toyforge.tasks.render import print_table
from toyforge.tasks.support import task, workspace_for


@task(json="Print JSON.")
def toolchain_list(_: Context, json: bool = False) -> None:
    """Show the installed and the pinned toolchains; * marks the one in use."""
    import msgspec

    from toyforge.workflows.toolchains import list_toolchains

    listings = list_toolchains(workspace_for())
    if json:
        print(msgspec.json.format(msgspec.json.encode(listings)).decode())
        return
    assertions = {True: "on", False: "off", None: ""}
    print_table(
        ("", "name", "version", "assertions", "prefix"),
        (
            ("*" * each.selected, each.name, each.version, assertions[each.assertions], each.prefix or "not installed")
            for each in listings
        ),
    )


@task(name="The toolchain; by default the one in use.")
def toolchain_install(_: Context, name: str | None = None) -> None:
    """Install a prebuilt toolchain, and print its prefix."""
    from toyforge.toolchain.select import ensure

    toolchain = ensure(workspace_for(), name)
    console.say(f"{toolchain} is installed")
    print(toolchain.prefix)


@task(name="A toolchain's name or id, or the prefix of any MLIR install.")
def toolchain_use(_: Context, name: str) -> None:
    """Make a toolchain this workspace's default."""
    from toyforge.workflows.toolchains import use

    workspace = workspace_for()
    console.say(f"{workspace.settings_file} now selects {use(workspace, name)}")


@task(name="Only this lock.", platform="A conda platform; by default this machine's.")
def toolchain_lock(_: Context, name: str | None = None, platform: str | None = None) -> None:
    """Solve the conda pins again, and rewrite the locks."""
    from toyforge.workflows.toolchains import lock

    for path in lock(workspace_for(), name, platform):
        print(path)


@task(name="A toolchain's name or id.")
def toolchain_remove(_: Context, name: str) -> None:
    """Delete a toolchain from the cache."""
    from toyforge.workflows.toolchains import remove

    console.say(f"Removed {remove(workspace_for(), name)}")
