"""The task that builds LLVM from source."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.tasks.command_line import user_path
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import project_here

if TYPE_CHECKING:
    from toyforge.toolchain.catalog import SourceDefaults
    from toyforge.toolchain.source.plan import SourcePlan


@task(
    source="A local archive of llvm-project, or a mirror's URL.",
    sha256="The hash of --source, if it is not the pinned archive.",
    full="Build the whole SDK, with mlir-opt.",
    target="For a project's commit: also build this library or tool, which its files do not name. May be repeated.",
    patches="Apply the series in llvm/patches/, less its optional patches.",
    patch="Apply this patch, by number or file name. May be repeated.",
    prefix="Install into this empty folder, not into the cache.",
    dry_run="Print the plan and its cost, and build nothing.",
    fetch="Build a project's pinned source even if its store has the result.",
)
def llvm_build(
    _: Context,
    source: str | None = None,
    sha256: str | None = None,
    full: bool = False,
    target: list[str] | None = None,
    patches: bool = False,
    patch: list[str] | None = None,
    prefix: str | None = None,
    jobs: str | None = None,
    container: bool = False,
    dry_run: bool = False,
    fetch: bool = True,
) -> None:
    """Build LLVM and MLIR from the project's pinned source or from toyforge's, or go on with an interrupted build."""
    from toyforge.project.llvm_build import build_llvm, pin_to_build
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.builtin_pin import SourceRequest
    from toyforge.toolchain.inventory import select_unless_chosen
    from toyforge.toolchain.store import Store

    workspace, folder = project_here(jobs=jobs, container=container).workspace, user_path(prefix)
    resolver = resolver_for(workspace)
    pin = resolver.resolve_source(SourceRequest(source, sha256, full, patches, tuple(patch or ())))
    pin = pin_to_build(workspace, pin, full, target or (), fetch and not dry_run)
    if dry_run:
        plan = pin.plan()
        _print_plan(plan, pin.site.catalog.source, folder or Store(pin.site).folder / plan.id)
        return
    toolchain = build_llvm(workspace, pin, folder, fetch, target or ())
    console.say(f"{toolchain} is installed")
    choice = str(folder) if folder else pin.name
    selected = select_unless_chosen(resolver, workspace.settings_file, choice)
    console.say(f"{workspace.settings_file} selects {selected}")
    if selected != choice:
        console.say(f"To change that: `toyforge toolchain-use {shlex.quote(choice)}`")
    print(toolchain.prefix)


def _print_plan(plan: "SourcePlan", own: "SourceDefaults", prefix: Path) -> None:
    from toyforge.toolchain.source.plan import Commit

    if isinstance(origin := plan.origin, Commit):
        print("source:  ", without_secrets(origin.repository))
        print("commit:  ", origin.id)
    else:
        is_own = origin.sha256 == own.sha256
        print("version: ", f"{own.version} ({own.tag}, {own.commit})" if is_own else "the archive's own")
        print("archive: ", without_secrets(origin.location))
        print("sha256:  ", origin.sha256)
    print("patches: ", ", ".join(patch.name for patch in plan.patches) or "none")
    print("targets: ", "all" if plan.full else f"{' '.join(plan.targets)}, and all that they link")
    if plan.needs is not None:
        print("needs:   ", f"{' '.join(plan.needs)}, as far as this commit has them" if plan.needs else "nothing more")
    print("prefix:  ", prefix)
    print("cost:    ", plan.cost)
    print("options:", *(f"{name}={value}" for name, value in plan.options.items()), sep="\n  ")
    narrowing = [] if plan.full else [plan.configure(("<the targets and all that they link>", *plan.components))]
    print("commands:", plan.configure(()), *narrowing, plan.compile(), plan.install(), sep="\n  ")
