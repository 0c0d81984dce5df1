"""Has rattler unpack archives as they arrive, and then link all of them into one folder."""

import asyncio
import shutil
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from queue import PriorityQueue

import rattler

from toyforge.base.machine import cores
from toyforge.toolchain.conda.fixups import BAKED_PREFIX


class Unpacker:
    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        self._threads = ThreadPoolExecutor(cores())
        self._waiting: PriorityQueue[tuple[int, Path, rattler.RepoDataRecord]] = PriorityQueue()

    def add(self, record: rattler.RepoDataRecord, archive: Path) -> Future[None]:
        """Have an archive unpacked. All of them are, once all the returned futures are done."""
        # The largest go first, or one of them would keep a single core busy at the end.
        self._waiting.put((-archive.stat().st_size, archive, record))
        return self._threads.submit(self._unpack_next)

    def link(self, records: Sequence[rattler.RepoDataRecord], folder: Path) -> None:
        """Install the packages into `folder`. Those that are not unpacked yet are unpacked now."""
        _install(records, folder, list(map(self._cache_of, records)))

    def _unpack_next(self) -> None:
        _, archive, record = self._waiting.get()
        # A noarch Python package cannot be installed without the interpreter, whose version says where its files go.
        if not rattler.IndexJson.from_package_archive(archive).noarch.python:
            # Rattler unpacks only as part of an install, and installs that share a cache take turns.
            trial = self._scratch / "trial" / record.file_name
            shutil.rmtree(trial, ignore_errors=True)
            _install([record], trial, [self._cache_of(record)])

    def _cache_of(self, record: rattler.RepoDataRecord) -> Path:
        (cache := self._scratch / "unpacked" / record.file_name).mkdir(parents=True, exist_ok=True)
        return cache


def _install(records: Sequence[rattler.RepoDataRecord], folder: Path, caches: Sequence[Path]) -> None:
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
