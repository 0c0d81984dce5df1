"""Toolchains made of locked conda-forge packages."""

from pathlib import Path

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


def lock_of(workspace: Workspace, pins: Pins, name: str) -> Lock:
    return load_lock(workspace, name, lockable_specs(pins)[name])


def find(workspace: Workspace, pins: Pins, name: str) -> Toolchain | None:
    """Return the toolchain of today's lock, if it is installed."""
    return Store(workspace).get(expected_manifest(workspace, pins, name).id)


def expected_manifest(workspace: Workspace, pins: Pins, name: str) -> Manifest:
    """Describe the toolchain without installing it."""
    return _manifest_of(lock_of(workspace, pins, name), name, pins.prebuilt[name])


def install(workspace: Workspace, pins: Pins, name: str, prefix: Path | None = None) -> Toolchain:
    lock = lock_of(workspace, pins, name)
    store = Store(workspace)
    wanted = _manifest_of(lock, name, pins.prebuilt[name])

    def fill(folder: Path) -> Manifest:
        from toyforge.toolchain import conda

        require_space(folder, lock.download_size * UNPACKED_PER_DOWNLOADED_BYTE, f"the {name} toolchain")
        console.say(
            f"Installing LLVM/MLIR {pins.prebuilt[name]} ({name}): {len(lock.packages)} packages, "
            f"{console.size(lock.download_size)}, into {prefix or store.folder}"
        )
        conda.install(lock, folder, store.scratch(wanted.id), workspace.settings.conda_mirror)
        return describe(folder, name, "prebuilt", wanted.inputs)

    return install_in(workspace, prefix, wanted.id, fill)


def _manifest_of(lock: Lock, name: str, version: str) -> Manifest:
    """conda-forge builds with RTTI and without assertions."""
    inputs = {"platform": lock.platform, "packages": lock.digest}
    identity = documents.fingerprint(inputs)
    return Manifest(
        name, "prebuilt", version, lock.platform, assertions=False, rtti=True, inputs=inputs, identity=identity
    )
