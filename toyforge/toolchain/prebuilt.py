"""Toolchains made of locked conda-forge packages."""

import shutil
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.files import nearest_existing, require_space
from toyforge.base.workspace import Workspace
from toyforge.toolchain.install import install_in
from toyforge.toolchain.lockfile import Lock, load_lock
from toyforge.toolchain.model import Manifest, Toolchain, describe, toolchain_id
from toyforge.toolchain.pins import Pins
from toyforge.toolchain.store import Store

BUILD_TOOLS = "build-tools"
UNPACKED_PER_DOWNLOADED_BYTE = 6


def lockable_specs(pins: Pins) -> dict[str, tuple[str, ...]]:
    """Return what the solver is asked for, by the name of the lock."""

    def tools(version: str) -> tuple[str, ...]:
        return (f"clangxx=={version}", f"lld=={version}", *pins.conda.build_tools)

    return {BUILD_TOOLS: tools(pins.source.compiler)} | {
        name: (f"mlir=={version}", f"llvmdev=={version}", *tools(version), *_for_projects(pins, name))
        for name, version in pins.prebuilt.items()
    }


def _for_projects(pins: Pins, name: str) -> tuple[str, ...]:
    """Return the packages that Toy does not need, and that a lock from an earlier release may lack."""
    return tuple(spec.replace("{version}", pins.prebuilt.get(name, "")) for spec in pins.conda.for_projects)


def lock_of(workspace: Workspace, pins: Pins, name: str) -> Lock:
    return load_lock(workspace, name, lockable_specs(pins)[name], _for_projects(pins, name))


def find(workspace: Workspace, pins: Pins, name: str) -> Toolchain | None:
    """Return the installed toolchain of today's lock, or else of one that it extends."""
    lock = lock_of(workspace, pins, name)
    identities = (documents.fingerprint(_inputs(lock, digest)) for digest in (lock.digest, *lock.extends))
    return next(filter(None, (Store(workspace).get(toolchain_id(name, each)) for each in identities)), None)


def expected_manifest(workspace: Workspace, pins: Pins, name: str) -> Manifest:
    """Describe the toolchain without installing it."""
    return _manifest_of(lock_of(workspace, pins, name), name, pins.prebuilt[name])


def install(workspace: Workspace, pins: Pins, name: str, prefix: Path | None = None) -> Toolchain:
    lock = lock_of(workspace, pins, name)
    store = Store(workspace)
    wanted = _manifest_of(lock, name, pins.prebuilt[name])

    def fill(folder: Path) -> Manifest:
        from toyforge.toolchain import conda

        scratch = store.scratch(wanted.id)
        _require_room(lock, folder, scratch, f"the {name} toolchain")
        console.say(
            f"Installing LLVM/MLIR {pins.prebuilt[name]} ({name}): {len(lock.packages)} packages, "
            f"{console.size(lock.download_size)}, into {prefix or store.folder}"
        )
        conda.install(lock, folder, scratch, workspace.settings.conda_mirror)
        shutil.rmtree(scratch)
        return describe(folder, name, "prebuilt", wanted.inputs)

    return install_in(workspace, prefix, wanted.id, fill)


def _require_room(lock: Lock, folder: Path, scratch: Path, purpose: str) -> None:
    """`scratch` takes the archives and their contents. On the same disk, `folder` has only links to those."""
    unpacked = lock.download_size * UNPACKED_PER_DOWNLOADED_BYTE
    kept = {status.st_ino: status.st_size for status in map(Path.lstat, scratch.rglob("*"))}
    require_space(scratch, lock.download_size + unpacked - sum(kept.values()), purpose)
    if folder.stat().st_dev != nearest_existing(scratch).stat().st_dev:
        require_space(folder, unpacked, purpose)


def _inputs(lock: Lock, digest: str) -> dict[str, str]:
    return {"platform": lock.platform, "packages": digest}


def _manifest_of(lock: Lock, name: str, version: str) -> Manifest:
    """conda-forge builds with RTTI and without assertions."""
    inputs = _inputs(lock, lock.digest)
    identity = documents.fingerprint(inputs)
    return Manifest(
        name, "prebuilt", version, lock.platform, assertions=False, rtti=True, inputs=inputs, identity=identity
    )
