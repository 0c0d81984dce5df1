"""Fills the image: `python -m toyforge.container.provision NAME PREFIX ARCHIVE`; the archive need not exist.

It imports none of the tasks, so the image copies little, and an edit elsewhere leaves its toolchain layer alone.
"""

import sys
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError, suggest
from toyforge.base.workspace import Workspace, open_workspace
from toyforge.process.host import Host
from toyforge.toolchain import llvm_build, prebuilt
from toyforge.toolchain.import_export import import_toolchain
from toyforge.toolchain.model import SOURCE_NAMES, open_prefix
from toyforge.toolchain.names import spelled
from toyforge.toolchain.overlay import IMAGE_OVERLAY, write_overlay
from toyforge.toolchain.pins import load_pins


def provision(name: str, prefix: Path, archive: Path) -> None:
    workspace = open_workspace()
    _install(workspace, name, prefix, archive)
    if IMAGE_OVERLAY.parent.is_dir():
        write_overlay(workspace.llvm, open_prefix(prefix), IMAGE_OVERLAY)


def _install(workspace: Workspace, name: str, prefix: Path, archive: Path) -> None:
    pins = load_pins(workspace)
    name = spelled(pins, name)
    if archive.exists():
        import_toolchain(workspace, str(archive), None, prefix)
    elif name in pins.prebuilt:
        prebuilt.install(workspace, pins, name, prefix)
    elif name in SOURCE_NAMES:
        plan = llvm_build.make_plan(workspace, llvm_build.request_for(name))
        llvm_build.build(workspace, plan, Host(), prefix)
    else:
        raise UsageError(f"there is no toolchain named {name}", suggest(name, [*pins.prebuilt, *SOURCE_NAMES]))


if __name__ == "__main__":
    with console.exit_on_failure():
        provision(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
