"""The child process that solves and installs conda packages with rattler, which is given local files only."""

import asyncio
import os
import re
import shutil
import sys
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent import futures
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

import msgspec
import rattler
import rattler.exceptions

from toyforge.base import console, errors
from toyforge.base.errors import DISK_FULL_REMEDY, DownloadError, ToolchainError, ToyforgeError, UnsolvableError
from toyforge.toolchain.catalog import CondaDefaults
from toyforge.toolchain.conda import client, cxx_library, fixups, offers, unpacking
from toyforge.toolchain.conda.channel import Channel
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet
from toyforge.toolchain.conda.solver import clang_in

_Records = Mapping[str, rattler.RepoDataRecord]
"""By the package's name."""

_DOWNLOADS_AT_ONCE = 4
_BYTES_OF_A_SMALL_PACKAGE = 2_000_000
_BYTES_BETWEEN_REPORTS = 250_000


def main() -> NoReturn:
    """Do the job that the client has set, and report how it ended."""
    job = msgspec.json.decode(os.environ[client.JOB_VARIABLE], type=client.Job)
    folder, scratch = map(Path, sys.argv[1:3])
    try:
        _send(_do(job, folder, scratch))
    except BaseException as error:  # A panic in rattler is no Exception.
        failure = _explain(error)
        kind = next(each for each in type(failure).__mro__ if each.__module__ == errors.__name__)
        _send(client.Failed(kind.__name__, failure.cause, failure.remedy, failure.details))
    finally:
        # A normal exit would wait for the downloads, and shut Python down under rattler's threads.
        os._exit(0)


def _do(job: client.Job, folder: Path, scratch: Path) -> client.Done:
    if isinstance(job, client.Install):
        return client.Done(_install(job, folder, scratch))
    platform = job.wanted.platform if isinstance(job, client.Solve) else job.platform
    indexes = _indexes(job.defaults.channel, platform, job.mirror, scratch, job.fresh_since)
    if isinstance(job, client.Solve):
        return client.Done(_solve(job.defaults, job.wanted, indexes))
    return client.Done(offers=_list_offers(job, indexes))


def _send(event: client.Event) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(event) + b"\n")
    sys.stdout.buffer.flush()


def _explain(error: BaseException) -> ToyforgeError:
    if isinstance(error, ToyforgeError):
        return error
    if re.search("No space left|quota exceeded", str(error)):
        return ToolchainError("the disk filled up", DISK_FULL_REMEDY, str(error))
    if isinstance(error, OSError):
        return errors.from_os_error(error)
    return ToolchainError("cannot process the toolchain's packages", details=f"{type(error).__name__}: {error}")


class _Tally:
    """Adds up the bytes of downloads that run side by side."""

    def __init__(self, sizes: dict[str, int]) -> None:
        self._sizes = sizes
        self._received = dict.fromkeys(sizes, 0)
        self._reported = 0

    def update(self, name: str, received: int, size: int) -> None:
        self._received[name], self._sizes[name] = received, size
        done, total = sum(self._received.values()), sum(self._sizes.values())
        if done == total or abs(done - self._reported) >= _BYTES_BETWEEN_REPORTS:
            self._reported = done
            _send(client.Progress(done, total, f"{console.size(done)} of {console.size(total)}"))


def _list_offers(job: client.ListOffers, indexes: list[rattler.SparseRepoData]) -> tuple[offers.Offer, ...]:
    defaults = job.defaults

    def versions_of(name: str) -> set[str]:
        records = (record for index in indexes for record in index.load_records(rattler.PackageName(name)))
        # A build that tracks a feature is some other project's patched copy.
        return {str(record.version) for record in records if not record.track_features}

    def solve(version: str, specs: tuple[str, ...]) -> tuple[LockedPackage, ...]:
        limits = cxx_library.constraints(defaults, version, job.platform, ())
        for left_out in dict.fromkeys([(), defaults.left_out_of(version)]):
            wanted = client.Wanted((*specs, *defaults.build_tools), job.platform, limits, left_out=left_out)
            with suppress(UnsolvableError):
                return _solve(defaults, wanted, indexes).packages
        return ()

    survey = offers.Survey(defaults, job.platform, {name: versions_of(name) for name in offers.SURVEYED}, solve)
    return tuple(survey.of_major(job.major) if job.major else survey.best_of_each_major())


def _solve(defaults: CondaDefaults, wanted: client.Wanted, indexes: list[rattler.SparseRepoData]) -> PackageSet:
    # Solve for the oldest supported system, not for this one, so that the lock serves everybody.
    system = (f"__glibc {defaults.glibc} 0", f"__linux {defaults.linux} 0", "__unix 0 0")
    present = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(version), rattler.BuildString(build))
        for name, version, build in map(str.split, (*system, *wanted.left_out))
    ]
    solving = rattler.solve_with_sparse_repodata(
        wanted.specs,
        indexes,
        locked_packages=list(_records_in(indexes, wanted.preferred).values()),
        virtual_packages=present,
        constraints=wanted.constraints,
    )
    try:
        records = asyncio.run(solving)
    except rattler.exceptions.SolverError as error:
        cause = f"{defaults.channel} has no such packages for {wanted.platform}"
        raise UnsolvableError(cause, details=str(error)) from None
    except rattler.exceptions.InvalidMatchSpecError as error:
        raise errors.UsageError(f"a package's version is malformed: {error}", "Write it as in gtest>=1.15.") from None
    packages = (
        LockedPackage(record.subdir, record.file_name, (record.sha256 or b"").hex(), record.size or 0)
        for record in records
    )
    return PackageSet(
        defaults.channel, wanted.platform, wanted.specs, tuple(sorted(packages, key=lambda package: package.file))
    )


def _indexes(
    name: str, platform: str, mirror: str | None, folder: Path, fresh_since: float
) -> list[rattler.SparseRepoData]:
    channel, subdirs = Channel(name, mirror), (platform, "noarch")
    tally = _Tally(dict.fromkeys(subdirs, 0))
    files = {each: channel.fetch_index(each, folder, fresh_since, partial(tally.update, each)) for each in subdirs}
    try:
        return [rattler.SparseRepoData(rattler.Channel(name), *each) for each in files.items()]
    except (rattler.exceptions.IoError, OSError) as error:
        remedy = "Check TOYFORGE_CONDA_MIRROR, and whether a proxy answers in the server's place."
        raise DownloadError(f"cannot read the index of {name}", remedy, str(error)) from None


def _records_in(
    indexes: list[rattler.SparseRepoData], packages: tuple[LockedPackage, ...]
) -> dict[str, rattler.RepoDataRecord]:
    """Return the index's entry for each of the packages that it still has. Of several with one name, the first."""
    found: dict[str, rattler.RepoDataRecord] = {}
    for package in packages:
        for index in indexes:
            for record in index.load_records(rattler.PackageName(package.name)):
                if record.file_name == package.file:
                    found.setdefault(package.name, record)
    return found


def _install(job: client.Install, folder: Path, scratch: Path) -> PackageSet:
    wanted = job.packages
    channel = Channel(wanted.channel, job.mirror)
    (archives := scratch / "archives").mkdir(exist_ok=True)
    tally = _Tally({package.file: package.size for package in wanted.packages})
    downloading, unpacker = futures.ThreadPoolExecutor(_DOWNLOADS_AT_ONCE), unpacking.Unpacker(folder, scratch)
    locked = {package.name: _record(package, archives / package.file) for package in wanted.packages}

    def fetch(package: LockedPackage) -> futures.Future[None]:
        archive = channel.fetch_package(package, archives, partial(tally.update, package.file))
        tally.update(package.file, package.size, package.size)
        return unpacker.add(locked[package.name], archive)

    # Small ones go first, while the disk has little to write. A large one at the end would keep a single core busy.
    in_order = sorted(wanted.packages, key=lambda package: (package.size > _BYTES_OF_A_SMALL_PACKAGE, -package.size))
    downloads = [downloading.submit(fetch, package) for package in in_order]
    for unpacked in [download.result() for download in futures.as_completed(downloads)]:
        unpacked.result()

    def ask_index() -> _Records:
        indexes = _indexes(wanted.channel, wanted.platform, job.mirror, scratch, time.time())
        return _records_in(indexes, wanted.packages)

    _require_dependencies(locked, archives, job.left_out, ask_index)
    unpacker.gather(locked)
    _name_the_compiler(folder, wanted.specs)
    fixups.fix_up(folder, unpacking.files_by_package(folder), wanted.added)
    # The records hold this machine's paths.
    shutil.rmtree(folder / unpacking.RECORDS_FOLDER)
    return wanted


def _name_the_compiler(folder: Path, specs: tuple[str, ...]) -> None:
    """The clang of another release comes as clang-18 or so. An added package may have brought the release's own."""
    if (numbered := f"clang-{clang_in(specs)}") in specs:
        for link in (folder / "bin" / name for name in ("clang", "clang++", "clang-cpp")):
            link.unlink(missing_ok=True)
            link.symlink_to(numbered)


def _require_dependencies(
    locked: _Records, archives: Path, left_out: Collection[str], ask_index: Callable[[], _Records]
) -> None:
    """Refuse packages that lack a dependency, if the channel's index agrees. It may correct what a package says."""
    faults = {
        (package_name, name): fault
        for package_name, file in ((package_name, record.file_name) for package_name, record in locked.items())
        for name, fault in _faults(file, rattler.IndexJson.from_package_archive(archives / file), locked)
        if name not in left_out
    }
    if not faults:
        return
    try:
        indexed = ask_index()
    except DownloadError as error:
        console.warn(f"{next(iter(faults.values()))}. The index may allow that, but {error.cause}")
        return
    for (package_name, name), fault in faults.items():
        record = indexed.get(package_name)
        if not record or name in dict(_faults(record.file_name, record, locked)):
            remedy = "Nothing was installed. Restore the lock with git, or run `toyforge toolchain-lock --update`."
            raise ToolchainError(fault, remedy)


def _faults(
    file: str, needs: rattler.IndexJson | rattler.RepoDataRecord, locked: _Records
) -> Iterator[tuple[str, str]]:
    """Yield the name of each package that is missing or does not fit, and the words for that."""
    for text in (*needs.depends, *needs.constrains):
        spec = rattler.MatchSpec(text)
        name = spec.name.normalized
        # Names such as __glibc stand for the system. Whether a condition holds is for a solver to say.
        if name.startswith("__") or spec.condition:
            continue
        if name in locked and not spec.matches(locked[name]):
            yield name, f"{file} needs {text}, and the lock has {locked[name].file_name}"
        elif name not in locked and text in needs.depends:
            yield name, f"{file} needs {text}, which the lock lacks"


def _record(package: LockedPackage, archive: Path) -> rattler.RepoDataRecord:
    name, version, build = package.name_version_build
    record = rattler.PackageRecord(
        name,
        version,
        rattler.BuildString(build),
        build_number=0,
        subdir=package.subdir,
        sha256=bytes.fromhex(package.sha256),
        size=package.size,
    )
    return rattler.RepoDataRecord(record, package.file, archive.as_uri(), archive.parent.as_uri())
