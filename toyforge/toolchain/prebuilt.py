"""Toolchains made of locked conda-forge packages."""

import shutil
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.file_locks import locked
from toyforge.base.files import nearest_existing, require_space
from toyforge.base.machine import LOCKABLE
from toyforge.base.workspace import Workspace
from toyforge.toolchain import cxx_library, solving
from toyforge.toolchain.install import install_in
from toyforge.toolchain.lockfile import Lock, first_use_path, load_lock, lock_path, require_lockable_host
from toyforge.toolchain.model import Manifest, Toolchain, describe, host_platform, toolchain_id
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.store import Store

BUILD_TOOLS = "build-tools"
UNPACKED_PER_DOWNLOADED_BYTE = 6


def lockable_specs(pins: Pins) -> dict[str, tuple[str, ...]]:
    """Return what the solver is asked for, by the name of the lock."""
    return {BUILD_TOOLS: solving.tool_specs(pins.conda, pins.source.compiler)} | {
        name: solving.release_specs(pins.conda, version) for name, version in pins.prebuilt.items()
    }


def own_locks(workspace: Workspace, pins: Pins, platform: str) -> dict[str, Lock]:
    """Return the locks that toyforge comes with for this platform, by name."""
    paths = {name: lock_path(workspace, name, platform) for name in lockable_specs(pins)}
    return {name: documents.read(path, Lock) for name, path in paths.items() if path.is_file()}


def typical_lock(workspace: Workspace, pins: Pins) -> Lock | None:
    """Return the default toolchain's lock for any platform, as a measure for one that is not solved yet."""
    paths = (lock_path(workspace, pins.default, platform.conda_name) for platform in LOCKABLE)
    return next(filter(None, (documents.read_or_none(path, Lock) for path in paths)), None)


def lock_file(workspace: Workspace, pins: Pins, name: str) -> Path:
    """Return this platform's lock: toyforge's own, or else the one that is solved on first use."""
    own = lock_path(workspace, name, host_platform())
    return own if own.is_file() else first_use_path(workspace, name, lockable_specs(pins)[name])


def has_lock(workspace: Workspace, pins: Pins, name: str) -> bool:
    """Say whether `lock_of` needs no solver. A lock in the cache does not count if its C++ library is too new."""
    if not (path := lock_file(workspace, pins, name)).is_file():
        return False
    is_own = path == lock_path(workspace, name, host_platform())
    return is_own or not cxx_library.is_too_new_in(pins.conda, documents.read(path, Lock))


def lock_of(workspace: Workspace, pins: Pins, name: str) -> Lock:
    """Return this platform's lock, solving and storing one if there is none."""
    if not has_lock(workspace, pins, name):
        require_lockable_host()
        path = lock_file(workspace, pins, name)
        with locked(path.parent, "solving a lock"):
            if not has_lock(workspace, pins, name):
                console.say(f"{name} has no lock for {host_platform()}, so one is solved now")
                documents.write_json(path, _solve_for_host(workspace, pins, name))
                console.say(f"Stored it as {path}")
    # A lock from an earlier release may lack these.
    optional = solving.project_specs(pins.conda, pins.prebuilt.get(name, ""))
    return load_lock(workspace, name, lockable_specs(pins)[name], optional)


def _solve_for_host(workspace: Workspace, pins: Pins, name: str) -> Lock:
    if name == BUILD_TOOLS:
        return solving.solve(workspace, pins.conda, lockable_specs(pins)[name], host_platform())
    return solving.solve_release(workspace, pins.conda, pins.prebuilt[name], (), host_platform())


def find(workspace: Workspace, pins: Pins, name: str) -> Toolchain | None:
    """Return the installed toolchain of today's lock, or else of one that it extends."""
    if not has_lock(workspace, pins, name):
        return None
    lock = lock_of(workspace, pins, name)
    identities = (documents.fingerprint(lock.inputs | {"packages": each}) for each in (lock.digest, *lock.extends))
    return next(filter(None, (Store(workspace).get(toolchain_id(name, each)) for each in identities)), None)


def expected_manifest(workspace: Workspace, pins: Pins, name: str) -> Manifest:
    """Describe the toolchain without installing it."""
    return _manifest_of(lock_of(workspace, pins, name), name, pins.prebuilt[name])


def install(workspace: Workspace, pins: Pins, name: str, prefix: Path | None = None) -> Toolchain:
    return install_lock(workspace, lock_of(workspace, pins, name), name, pins.prebuilt[name], prefix)


def install_lock(workspace: Workspace, lock: Lock, name: str, version: str, prefix: Path | None = None) -> Toolchain:
    store = Store(workspace)
    wanted = _manifest_of(lock, name, version)

    def fill(folder: Path) -> Manifest:
        from toyforge.toolchain import conda

        scratch = store.scratch(wanted.id)
        _require_room(lock, folder, scratch, f"the {name} toolchain")
        console.say(
            f"Installing LLVM/MLIR {version} ({name}): {len(lock.packages)} packages, "
            f"{console.size(lock.download_size)}, into {prefix or store.folder}"
        )
        conda.install(lock, folder, scratch, workspace.settings.conda_mirror, load_pins(workspace).conda.left_out)
        shutil.rmtree(scratch)
        return describe(folder, name, "prebuilt", wanted.inputs)

    return install_in(workspace, prefix, wanted.id, fill)


def space_to_install(lock: Lock) -> int:
    """Return the free disk that an install needs: the archives stay until all of them are unpacked."""
    return lock.download_size * (1 + UNPACKED_PER_DOWNLOADED_BYTE)


def _require_room(lock: Lock, folder: Path, scratch: Path, purpose: str) -> None:
    """`scratch` takes the archives and their contents. On the same disk, `folder` has only links to those."""
    kept = {status.st_ino: status.st_size for status in map(Path.lstat, scratch.rglob("*"))}
    require_space(scratch, space_to_install(lock) - sum(kept.values()), purpose)
    if folder.stat().st_dev != nearest_existing(scratch).stat().st_dev:
        require_space(folder, lock.download_size * UNPACKED_PER_DOWNLOADED_BYTE, purpose)


def _manifest_of(lock: Lock, name: str, version: str) -> Manifest:
    """conda-forge builds with RTTI and without assertions."""
    inputs = lock.inputs
    identity = documents.fingerprint(inputs)
    return Manifest(
        name, "prebuilt", version, lock.platform, assertions=False, rtti=True, inputs=inputs, identity=identity
    )
