"""Has rattler install each archive on its own as it arrives, and then moves all of them into one folder."""

import asyncio
import posixpath
import shutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

import msgspec
import rattler

from toyforge.base.files import move_contents
from toyforge.toolchain.conda.fixups import BAKED_PREFIX

RECORDS_FOLDER = "conda-meta"

# Each ends by waiting for the disk, so fewer would leave even two cores idle.
_INSTALLS_AT_ONCE = 8


class _Installed(msgspec.Struct):
    name: str
    files: list[str] = []


class Unpacker:
    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder, self._scratch = folder, scratch
        # `scratch` may be on another disk, from which nothing can be renamed.
        self._apart = folder / ".packages"
        shutil.rmtree(self._apart, ignore_errors=True)
        self._threads = ThreadPoolExecutor(_INSTALLS_AT_ONCE)

    def add(self, record: rattler.RepoDataRecord, archive: Path) -> Future[None]:
        """Have an archive unpacked. All of them are, once all the returned futures are done."""
        return self._threads.submit(self._unpack, record, archive)

    def gather(self, records: Mapping[str, rattler.RepoDataRecord]) -> None:
        """Put the packages, which are given by name, into the folder as one install of all would."""
        alone = {name: files for name in records for files in files_by_package(self._apart / name).values()}
        need_python = records.keys() - alone.keys()
        together = _overlapping(alone) | need_python | ({"python"} if need_python else set())
        if joint := [record for name, record in records.items() if name in together]:
            self._install(joint, self._folder)
        for name in sorted(records.keys() - together):
            move_contents(self._apart / name, self._folder)
        shutil.rmtree(self._apart, ignore_errors=True)

    def _unpack(self, record: rattler.RepoDataRecord, archive: Path) -> None:
        # A noarch Python package cannot be installed without the interpreter, whose version says where its files go.
        if not rattler.IndexJson.from_package_archive(archive).noarch.python:
            self._install([record], self._apart / record.name.source)

    def _install(self, records: Sequence[rattler.RepoDataRecord], folder: Path) -> None:
        # Installs that share a cache take turns, so each package has its own.
        caches = [self._scratch / "unpacked" / record.file_name for record in records]
        for cache in caches:
            cache.mkdir(parents=True, exist_ok=True)
        # Rattler makes no request, but its default client panics on a machine that has no CA certificates.
        unused = rattler.Client.from_config(rattler.Config.from_toml("tls-no-verify = true"))
        asyncio.run(
            rattler.install(
                list(records),
                folder,
                alternative_target_prefix=BAKED_PREFIX,
                package_cache=rattler.PackageCache.new_layered(list(caches)),
                execute_link_scripts=False,
                show_progress=False,
                client=unused,
            )
        )


def files_by_package(folder: Path) -> dict[str, list[str]]:
    records = (
        msgspec.json.decode(path.read_bytes(), type=_Installed) for path in folder.glob(f"{RECORDS_FOLDER}/*.json")
    )
    return {record.name.lower(): record.files for record in records}


def _overlapping(files: Mapping[str, list[str]]) -> set[str]:
    """Return the packages that have a file or a link where another has one too, or has a folder."""
    owners = Counter(file for own in files.values() for file in own)
    folders = {name: _folders_of(own) for name, own in files.items()}
    contested = {file for file, count in owners.items() if count > 1}
    contested.update(folder for own in folders.values() for folder in own if folder in owners)
    return {name for name in files if not contested.isdisjoint([*files[name], *folders[name]])}


def _folders_of(files: Iterable[str]) -> set[str]:
    folders: set[str] = set()
    while files := set(map(posixpath.dirname, files)) - folders:
        folders |= files
    return folders
