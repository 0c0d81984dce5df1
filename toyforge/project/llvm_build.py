"""Builds LLVM from source for a workspace, in the place that its settings choose."""

from pathlib import Path

from toyforge.process.host import Host
from toyforge.project.workspace import Workspace
from toyforge.toolchain import install
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.resolve import SourcePin
from toyforge.toolchain.source import builder


def build_llvm(workspace: Workspace, pin: SourcePin, prefix: Path | None, fetch: bool) -> Toolchain:
    """Build the source on the host or in the container, unless the cache or, with `fetch`, the team has it."""
    if toolchain := install.from_team(pin, prefix, fetch):
        return toolchain
    plan = pin.plan()
    workspace.require_buildable()
    if workspace.settings.container:
        from toyforge.project.containers import build_llvm_in_container

        return build_llvm_in_container(workspace, plan, prefix)
    return builder.build(pin.site, plan, Host(), prefix)
