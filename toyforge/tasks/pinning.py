"""Tasks for a project's own pin."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import UsageError
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import workspace_for


@task(
    llvm="A release that conda-forge has. By default the commit of an LLVM submodule, or else toyforge's own release.",
    commit="Build LLVM from this commit, or from the one that this tag or branch names today.",
    repository="Where that commit is; by default LLVM's own repository.",
    source="Build LLVM from this archive of llvm-project, a file or a URL.",
    sha256="The hash of --source.",
    package="One more conda-forge package. May be repeated.",
    store="The folder or URL through which your team shares the toolchain.",
    platform="Lock this conda platform; by default this machine's. May be repeated.",
)
def init(
    _: Context,
    llvm: str | None = None,
    commit: str | None = None,
    repository: str | None = None,
    source: str | None = None,
    sha256: str | None = None,
    package: list[str] | None = None,
    store: str | None = None,
    platform: list[str] | None = None,
) -> None:
    """Pin the project's LLVM in toyforge.yaml and toyforge.lock."""
    from toyforge.base.workspace import open_project_here
    from toyforge.toolchain.pinned import init as workflow

    workspace = open_project_here()
    request = workflow.Request(llvm, repository, commit, source, sha256, tuple(package or ()), store)
    lock = workflow.init(workspace, request, platform or ())
    pin = lock.pin
    subject = pin.version or (f"at commit {pin.commit}" if pin.commit else "from the archive")
    console.say(f"Pinned LLVM {subject} for {', '.join(lock.platforms)}. Commit toyforge.yaml and toyforge.lock.")
    if not pin.version:
        console.say("`toyforge llvm-build --dry-run` says what building it costs.")


@task()
def toolchain_publish(_: Context) -> None:
    """Put the project's pinned toolchain in its store, and record its hash in the lock."""
    from toyforge.toolchain.pinned import provide, team_store
    from toyforge.toolchain.pins import load_pins

    workspace = workspace_for()
    if not workspace.has_pin:
        remedy = "`toyforge init` pins one, and `toyforge toolchain-export` packs any toolchain into a file."
        raise UsageError("only a project's own pinned toolchain can be published", remedy)
    team_store.require_store(workspace)
    pins = load_pins(workspace)
    target = provide.host_target(workspace, pins)
    location, is_new = team_store.publish(workspace, target, provide.install(workspace, pins, target))
    console.say(f"Published. Commit {workspace.lock_file.name}, which has its hash." if is_new else "Already published")
    print(without_secrets(location))
