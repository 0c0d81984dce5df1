"""Toolchains made of locked conda-forge packages."""

from pathlib import Path
from typing import Any

from toyforge.base import console, documents
from toyforge.base.files import require_space
from toyforge.base.workspace import Workspace
from toyforge.toolchain.elsewhere import install_in
from toyforge.toolchain.lockfile import Lock, load_lock
from toyforge.toolchain.model import Manifest, Toolchain, describe
from toyforge.toolchain.pins import Pins
from toyforge.toolchain.store import Store

BUILD_TOOLS = "build-tools"
UNPACKED_PER_DOWNLOADED_BYTE = 6


def lockable_specs(pins: Pins) -> dict[str, tuple[str, ...]]:
    """Return what the solver is asked for, by the name of the lock."""

    def tools(version: str) -> tuple[str, ...]:
        return (f"clangxx=={version}", f"lld=={version}", *pins.conda.build_tools)

    return {BUILD_TOOLS: tools(pins.source.compiler)} | {
        name: (f"mlir=={version}", f"llvmdev=={version}", *tools(version)) for name, version in pins.prebuilt.items()
    }


def find(workspace: Workspace, pins: Pins, name: str) -> Toolchain | None:
    """Return the toolchain of today's lock, if it is installed."""
    return Store(workspace).get(expected_manifest(workspace, pins, name).id)


def expected_manifest(workspace: Workspace, pins: Pins, name: str) -> Manifest:
    """Describe the toolchain without installing it. conda-forge builds with RTTI and without assertions."""
    lock = load_lock(workspace, name, lockable_specs(pins)[name])
    inputs = _inputs(lock)
    return Manifest(
        name, "prebuilt", pins.prebuilt[name], lock.platform, False, True, inputs, documents.fingerprint(inputs)
    )


def install(workspace: Workspace, pins: Pins, name: str, prefix: Path | None = None) -> Toolchain:
    lock = load_lock(workspace, name, lockable_specs(pins)[name])
    store = Store(workspace)
    wanted = expected_manifest(workspace, pins, name).id

    def fill(folder: Path) -> Manifest:
        from toyforge.toolchain import conda

        require_space(folder, lock.download_size * UNPACKED_PER_DOWNLOADED_BYTE, f"the {name} toolchain")
        console.say(
            f"Installing LLVM/MLIR {pins.prebuilt[name]} ({name}): {len(lock.packages)} packages, "
            f"{console.size(lock.download_size)}, into {prefix or store.folder}"
        )
        conda.install(lock, folder, store.scratch(wanted), workspace.settings.conda_mirror)
        return describe(folder, name, "prebuilt", _inputs(lock))

    return install_in(workspace, prefix, wanted, fill)


def _inputs(lock: Lock) -> dict[str, Any]:
    return {"platform": lock.platform, "packages": lock.digest}
