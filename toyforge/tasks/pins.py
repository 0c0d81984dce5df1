"""Tasks that make a pin and its lock, and that share its toolchain with a team."""

from functools import partial

from invoke.context import Context

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import UsageError
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import project_here
from toyforge.tasks.toolchains import NAME_HELP, one_toolchain


@task(
    llvm="A release that conda-forge has, such as 19 or 19.1.7. By default, what the project is found to need.",
    commit="Build LLVM from this commit, or from the one that this tag or branch names today.",
    repository="Where that commit is; by default LLVM's own repository.",
    source="Build LLVM from this archive of llvm-project, a file or a URL.",
    sha256="The hash of --source.",
    package="One more conda-forge package, also for a project that has a pin. May be repeated.",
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
    from toyforge.project.discovery import Surroundings
    from toyforge.project.finding.stated_source import found_pin
    from toyforge.project.llvm_needs import targets_needed
    from toyforge.project.llvm_targets import cost_of_building
    from toyforge.project.toolchains import site_of
    from toyforge.toolchain.init import Request, pin_project

    around = Surroundings()
    workspace = around.project_workspace(around.root_to_pin, {})
    site, needs = site_of(workspace), targets_needed(workspace.root)
    request = Request(llvm, repository, commit, source, sha256, tuple(package or ()), store, needs)
    found = partial(found_pin, site, workspace.source, workspace.build)
    lock = pin_project(site, workspace.root, request, platform or (), found)
    if workspace.settings_file.parent != workspace.root:
        console.warn(f"the project has its own settings now, so {workspace.settings_file} no longer applies to it")
    pin = lock.pin
    subject = pin.version or (f"at commit {pin.commit}" if pin.commit else "from the archive")
    console.say(f"Pinned LLVM {subject} for {', '.join(lock.platforms)}. Commit toyforge.yaml and toyforge.lock.")
    if lock.needs is not None:
        cost = cost_of_building(site, workspace.root)
        console.say(f"`toyforge llvm-build` builds what the project uses of it, in {cost}.")
    elif not pin.version:
        console.say("`toyforge llvm-build --dry-run` says what building it costs.")


@task(
    optional_word="toolchain",
    toolchain="In a checkout: only the lock of this built-in toolchain.",
    name=NAME_HELP,
    platform="A conda platform, such as linux-aarch64; by default this machine's.",
    update="Take today's packages and defaults, even where the locked ones still fit.",
)
def toolchain_lock(
    _: Context, toolchain: str | None = None, name: str | None = None, platform: str | None = None, update: bool = False
) -> None:
    """Bring a project's toyforge.lock in line with its pin; in a checkout, do the same for the built-in locks."""
    from toyforge.project.llvm_needs import targets_needed
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.builtin_pin import relock_shipped

    choice, workspace = one_toolchain(toolchain, name), project_here().workspace
    resolver = resolver_for(workspace)
    choice = choice and resolver.name_of(choice)
    if (pin := resolver.own_pin) and choice in (None, pin.name):
        if not pin.relock([platform] if platform else [], update, targets_needed(workspace.root)):
            console.say("The lock is up to date" + ("" if update else "; --update would take newer packages"))
        print(pin.lock_file)
    else:
        print(*relock_shipped(resolver.site, workspace.root, choice, platform, update), sep="\n")


@task()
def toolchain_publish(_: Context) -> None:
    """Put the project's pinned toolchain in its store, and record its hash in the lock."""
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.install import ensure
    from toyforge.toolchain.team_store import TeamStore

    if not (pin := resolver_for(project_here().workspace).own_pin):
        remedy = "`toyforge init` pins one, and `toyforge toolchain-export` packs any toolchain into a file."
        raise UsageError("only a project's own pinned toolchain can be published", remedy)
    location, is_new = TeamStore(pin).publish(ensure(pin))
    console.say(f"Published. Commit {pin.lock_file.name}, which has its hash." if is_new else "Already published")
    print(without_secrets(location))
