"""Solving and installing conda packages: the only module that knows rattler."""

import asyncio
import re
import shutil
from pathlib import Path

import rattler
import rattler.exceptions
from rattler.install import InstallerReporter

from toyforge.base import console
from toyforge.base.errors import DISK_FULL_REMEDY, ChecksumError, DownloadError, ToolchainError, ToyforgeError
from toyforge.base.files import write_if_changed
from toyforge.toolchain.lockfile import Lock, LockedPackage
from toyforge.toolchain.pins import CondaPins

# Conda writes the prefix into some files. The programs that we use find their own files without it.
_BAKED_PREFIX = "/toyforge-relocatable"
_PACKAGES_WITH_PROGRAMS = re.compile("clang|lld|llvm|mlir|cmake|ninja|ccache|binutils_impl|ld_impl")
_NETWORK_REMEDY = "Check the network, HTTPS_PROXY and SSL_CERT_FILE, or name a mirror in TOYFORGE_CONDA_MIRROR."


def solve(pins: CondaPins, specs: tuple[str, ...], platform: str, mirror: str | None, cache: Path) -> Lock:
    # Solve for the oldest supported system, not for this one, so that the lock serves everybody.
    system = (f"__glibc {pins.glibc} 0", f"__linux {pins.linux} 0", "__unix 0 0")
    present = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString(build))
        for name, version, build in map(str.split, (*system, *pins.left_out))
    ]
    solving = rattler.solve(
        [_channel_url(pins.channel, mirror)],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "toyforge-repodata"),
        platforms=[rattler.Subdir(platform), rattler.Subdir("noarch")],
        virtual_packages=present,
    )
    try:
        records = asyncio.run(solving)
    except rattler.exceptions.SolverError as error:
        raise ToolchainError(f"{pins.channel} has no such packages for {platform}", details=str(error)) from None
    except rattler.exceptions.GatewayError as error:
        raise DownloadError(f"cannot read the index of {pins.channel}", _NETWORK_REMEDY, str(error)) from None
    packages = (
        LockedPackage(record.subdir, record.file_name, (record.sha256 or b"").hex(), record.size or 0)
        for record in records
    )
    return Lock(pins.channel, platform, specs, tuple(sorted(packages, key=lambda package: package.file)))


def install(lock: Lock, folder: Path, scratch: Path, mirror: str | None) -> None:
    """Install into `folder`, keeping downloads in `scratch`. The result is the same at any path, and can be moved."""
    channel = _channel_url(lock.channel, mirror)
    with console.progress("Installing packages") as meter:
        installing = rattler.install(
            [_record(package, channel) for package in lock.packages],
            folder,
            alternative_target_prefix=_BAKED_PREFIX,
            cache_dir=scratch,
            execute_link_scripts=False,
            reporter=_Reporter(lock, meter),  # type: ignore[abstract]  # the protocol's methods are optional
        )
        try:
            asyncio.run(installing)
        except (rattler.exceptions.InstallerError, rattler.exceptions.IoError) as error:
            raise _explain(str(error)) from None
    _drop_incidental_programs(folder)
    if (folder / "lib/cmake/mlir").is_dir() and not any(folder.glob("lib/libMLIR.so.*")):
        _drop_users_of_shared_mlir(folder)


def _drop_incidental_programs(folder: Path) -> None:
    """bin/ goes first on PATH, where a dependency's `clear`, `openssl` or `ld` would hide the user's own."""
    records = folder / "conda-meta"
    for record in map(rattler.PrefixRecord.from_path, records.glob("*.json")):
        if not _PACKAGES_WITH_PROGRAMS.match(record.name.normalized):
            for file in map(Path, record.files):
                if file.parts[0] in ("bin", "sbin"):
                    (folder / file).unlink(missing_ok=True)
    # The records hold this machine's paths and the mirror's address.
    shutil.rmtree(records)


def _drop_users_of_shared_mlir(folder: Path) -> None:
    """Without it, some programs cannot start, CMake refuses the package for its missing files, and no JIT links."""
    for program in folder.glob("bin/mlir-*"):
        if b"libMLIR.so" in program.read_bytes():
            program.unlink()
    edits = {
        "MLIRTargets-release.cmake": (rb"(?m)^list\(APPEND _cmake_import_check_files.*(/bin/mlir-|\.so\.).*$", b""),
        "MLIRTargets.cmake": (
            rb'(\(MLIRExecutionEngine PROPERTIES\s+INTERFACE_LINK_LIBRARIES "LLVM;)MLIR"',
            rb'\1MLIRExecutionEngineUtils;MLIRTargetLLVMIRExport"',
        ),
    }
    for name, (pattern, replacement) in edits.items():
        path = folder / "lib/cmake/mlir" / name
        write_if_changed(path, re.sub(pattern, replacement, path.read_bytes()))


def _channel_url(channel: str, mirror: str | None) -> str:
    return rattler.Channel(f"{mirror.rstrip('/')}/{channel}" if mirror else channel).base_url.rstrip("/")


def _name_version_build(package: LockedPackage) -> list[str]:
    return package.file.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)


def _record(package: LockedPackage, channel: str) -> rattler.RepoDataRecord:
    name, version, build = _name_version_build(package)
    record = rattler.PackageRecord(
        name,
        version,
        rattler.BuildString(build),
        build_number=0,
        subdir=package.subdir,
        sha256=bytes.fromhex(package.sha256),
        size=package.size,
    )
    return rattler.RepoDataRecord(record, package.file, f"{channel}/{package.subdir}/{package.file}", channel)


def _explain(message: str) -> ToyforgeError:
    if re.search("No space left|quota exceeded", message):
        return ToolchainError("the disk filled up during the install", DISK_FULL_REMEDY, message)
    if re.search("hash mismatch", message, re.IGNORECASE):
        remedy = "Nothing was installed. Check the lock with `git diff llvm/locks`, and any mirror or proxy."
        return ChecksumError("a package does not have the SHA-256 that the lock gives", remedy, message)
    if "failed to fetch" in message:
        return DownloadError("cannot download the toolchain's packages", _NETWORK_REMEDY, message)
    return ToolchainError("cannot install the toolchain's packages", details=message)


class _Reporter(InstallerReporter):
    """Adds up the bytes of downloads that run side by side."""

    def __init__(self, lock: Lock, meter: console.Progress) -> None:
        self._total = lock.download_size
        self._meter = meter
        self._received = [0] * len(lock.packages)

    def on_populate_cache_start(self, operation: int, package_name: str) -> int:
        return operation

    def on_download_start(self, cache_entry: int) -> int:
        return cache_entry

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._received[download_idx] = progress
        done = sum(self._received)
        self._meter.update(done, self._total, f"{console.size(done)} of {console.size(self._total)}")
