"""Builds LLVM from source for a workspace, in the place that its settings choose."""

from collections.abc import Sequence
from pathlib import Path

from toyforge.base.errors import UsageError, suggest
from toyforge.process.host import Host
from toyforge.project.llvm_needs import targets_needed
from toyforge.project.workspace import Workspace
from toyforge.toolchain import install
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.resolve import SourcePin
from toyforge.toolchain.source import builder
from toyforge.toolchain.source.target_graph import TargetGraph


def pin_to_build(workspace: Workspace, pin: SourcePin, full: bool, targets: Sequence[str], fetch: bool) -> SourcePin:
    """Return the pin, widened to the whole SDK or to what the project and `targets` need beyond its toolchain.

    With `fetch`, the team's toolchain is downloaded to see whether it is enough.
    """
    if not isinstance(pin, ProjectPin) or (locked := pin.lock_for_host().needs) is None:
        if targets:
            remedy = "Where toyforge.yaml has `llvm: targets:`, add it there. The whole SDK has every target."
            raise UsageError("--target is for a pinned commit of which only what the project needs is built", remedy)
        return pin
    if full and targets:
        raise UsageError("--full builds every target", "Leave out --target.")
    if full:
        return pin.whole()
    needs = (*targets_needed(workspace.root), *targets)
    if set(needs) <= set(locked):
        return pin
    if toolchain := install.from_team(pin, None, fetch and pin.is_downloadable()):
        _require_known(toolchain, targets)
        if not TargetGraph.of_toolchain(toolchain.prefix).lacking(needs):
            return pin
    return pin.needing(needs)


def _require_known(toolchain: Toolchain, targets: Sequence[str]) -> None:
    """A name that was found in a project may mean nothing, but one that the user has typed is then a mistake."""
    for name in targets:
        if not (graph := TargetGraph.of_toolchain(toolchain.prefix)).resolve([name]):
            raise UsageError(f"this commit has no library or tool {name}", suggest(name, graph.targets))


def build_llvm(
    workspace: Workspace, pin: SourcePin, prefix: Path | None, fetch: bool, targets: Sequence[str] = ()
) -> Toolchain:
    """Build the source on the host or in the container, unless the cache or, with `fetch`, the team has it."""
    toolchain = install.from_team(pin, prefix, fetch) or _build(workspace, pin, prefix)
    _require_known(toolchain, targets)
    if isinstance(pin, ProjectPin):
        pin.store_revision()
    return toolchain


def _build(workspace: Workspace, pin: SourcePin, prefix: Path | None) -> Toolchain:
    plan = pin.plan()
    workspace.require_buildable()
    if workspace.settings.container:
        from toyforge.project.containers import build_llvm_in_container

        return build_llvm_in_container(workspace, plan, prefix)
    return builder.build(pin.site, plan, Host(), prefix)
