"""The task that builds LLVM from source."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base import console
from toyforge.tasks.command_line import user_path
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import workspace_for

if TYPE_CHECKING:
    from toyforge.toolchain.source.plan import SourcePlan


@task(
    source="A local archive of llvm-project, or a mirror's URL.",
    sha256="The hash of --source, if it is not the pinned archive.",
    full="Build the whole SDK, with mlir-opt.",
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
    patches: bool = False,
    patch: list[str] | None = None,
    prefix: str | None = None,
    jobs: str | None = None,
    container: bool = False,
    dry_run: bool = False,
    fetch: bool = True,
) -> None:
    """Build LLVM and MLIR from the project's pinned source or from toyforge's, or go on with an interrupted build."""
    from toyforge.process.host import Host
    from toyforge.toolchain import llvm_build as workflow
    from toyforge.toolchain.pinned import provide

    workspace = workspace_for(jobs=jobs, container=container)
    request = workflow.Request(source, sha256, full, patches, tuple(patch or ()))
    pinned = provide.source_target(workspace, request)
    plan = (pinned and pinned.plan) or workflow.make_plan(workspace, request)
    target = user_path(prefix)
    if dry_run:
        _print_plan(plan, target or workspace.cache / "toolchains" / plan.id)
        return
    toolchain = provide.without_building(workspace, pinned, target, fetch) if pinned else None
    if not toolchain and workspace.settings.container:
        from toyforge.container.launch import build_llvm

        toolchain = build_llvm(workspace, plan, target)
    toolchain = toolchain or workflow.build(workspace, plan, Host(), target)
    console.say(f"{toolchain} is installed")
    choice = str(target) if target else plan.name
    selected = workflow.select_unless_chosen(workspace, choice)
    console.say(f"{workspace.settings_file} selects {selected}")
    if selected != choice:
        console.say(f"To change that: `toyforge toolchain-use {shlex.quote(choice)}`")
    print(toolchain.prefix)


def _print_plan(plan: "SourcePlan", prefix: Path) -> None:
    from toyforge.base.addresses import without_secrets
    from toyforge.toolchain.source.resources import cost_of

    pins = plan.pins
    if plan.commit:
        print("source:  ", without_secrets(plan.commit.repository))
        print("commit:  ", plan.commit.id)
    else:
        is_own = plan.sha256 == pins.sha256
        print("version: ", f"{pins.version} ({pins.tag}, {pins.commit})" if is_own else "the archive's own")
        print("archive: ", without_secrets(plan.archive))
        print("sha256:  ", plan.sha256)
    print("patches: ", ", ".join(patch.name for patch in plan.patches) or "none")
    print("targets: ", "all" if plan.full else f"{' '.join(plan.pins.targets)}, and all that they link")
    print("prefix:  ", prefix)
    print("cost:    ", cost_of(plan))
    print("options:", *(f"{name}={value}" for name, value in plan.pins.options.items()), sep="\n  ")
    narrowing = [] if plan.full else [plan.configure(("<the targets and all that they link>", *plan.pins.components))]
    print("commands:", plan.configure(()), *narrowing, plan.compile(), plan.install(), sep="\n  ")
