"""Tells by their contents which inputs have changed. Ninja goes by time stamps, and a restored file has an old one."""

import os
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from msgspec.structs import replace

from toyforge.base import documents
from toyforge.base.files import sha256_of
from toyforge.project.ninja_graph import LOG_NAME
from toyforge.project.staleness import Changes

FILE_NAME = "inputs.json"
# A file system's clock may tick as seldom as this, so a file that was changed so shortly before may change unseen.
_TICK_NS = 2_000_000_000
_UNKNOWN = ""
_LARGEST_HASHED = 20_000_000


class Stamp(documents.Record, frozen=True, array_like=True):
    """Nothing writes to a file, or puts another in its place, without changing one of these."""

    size: int
    inode: int
    modified: int
    changed: int


class Seen(documents.Record, frozen=True, array_like=True):
    stamp: Stamp
    sha256: str
    has_moved: bool = False
    """Whether it was written during the build, which may then have read other contents."""


class Snapshot(documents.Record, frozen=True):
    """The inputs of a build tree, as the last build found them."""

    taken: int
    files: dict[str, Seen]
    ninja_log: Stamp | None = None
    """The log as that build left it. If it has moved on, plain ninja may have built from other contents."""


@dataclass
class Inputs:
    hashes: dict[str, str]
    have_changed: bool
    moved: tuple[Path, ...] = ()
    """Once the build has ended: the inputs that were written during it."""
    edited: tuple[Path, ...] = ()
    """Those of them that now have other contents."""


@contextmanager
def tracked(tree: Path, files: Mapping[str, Path], on_changes: Callable[[Changes], None]) -> Iterator[Inputs]:
    """Tell `on_changes` what has changed since the last build in this block, whatever the files' time stamps say."""
    last = documents.read_or_none(tree / FILE_NAME, Snapshot)
    now = _scan(files, last)
    log = _stamp(tree / LOG_NAME)
    known = last.files if last else {}
    trusts_hashes = last is not None and last.ninja_log == log
    changed = {
        name
        for name, seen in now.files.items()
        if name not in known or known[name].sha256 != seen.sha256 or not (trusts_hashes or known[name] == seen)
    }
    doubted = changed | {name for name in now.files if name in known and known[name].has_moved}
    came_or_went = now.files.keys() ^ known.keys()
    inputs = Inputs({name: seen.sha256 for name, seen in now.files.items()}, bool(doubted or came_or_went))

    if log and inputs.have_changed:
        unseen = {files[name] for name in doubted if now.files[name].stamp.modified <= log.modified}
        if came_or_went:
            # An archive or a copy restores the times of folders too.
            unseen |= {folder for path in files.values() for folder in path.parents}
        paths = {name: unquote(name, errors="surrogateescape") for name in came_or_went}
        gone = [path for name, path in paths.items() if name in known]
        new_names = {path.rpartition("/")[2] for path in paths.values()}
        on_changes(Changes({files[name] for name in changed}, gone, unseen, new_names))
    if inputs.have_changed:
        # Should the build be killed, the next one must know what this one may have compiled.
        documents.write_json(tree / FILE_NAME, now)
    try:
        yield inputs
    finally:
        moved = {name for name, seen in now.files.items() if _stamp(files[name]) != seen.stamp}
        inputs.moved = tuple(files[name] for name in moved)
        inputs.edited = tuple(files[name] for name in moved if contents_of(files[name]) != inputs.hashes[name])
        after = now.files | {name: replace(now.files[name], has_moved=True) for name in moved}
        documents.write_json(tree / FILE_NAME, Snapshot(now.taken, after, _stamp(tree / LOG_NAME)))


def contents_of(path: Path) -> str:
    """Return a hash that changes whenever the file does. A large one, such as a model's weights, is not read for it."""
    if not (stamp := _stamp(path)):
        return _UNKNOWN
    if path.is_dir():
        return documents.fingerprint(bytes(path.resolve()))
    is_read = path.is_file() and stamp.size <= _LARGEST_HASHED and os.access(path, os.R_OK)
    return sha256_of(path) if is_read else documents.fingerprint(stamp)


def _scan(files: Mapping[str, Path], last: Snapshot | None) -> Snapshot:
    taken = time.time_ns()
    settled = {}
    if last:
        settled = {name: seen for name, seen in last.files.items() if seen.stamp.changed < last.taken - _TICK_NS}
    found = {}
    for name, path in files.items():
        if stamp := _stamp(path):
            seen = settled.get(name)
            found[name] = seen if seen and seen.stamp == stamp else Seen(stamp, contents_of(path))
    return Snapshot(taken, found)


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except OSError:  # A link may lead nowhere, or in a circle.
        return None
    return Stamp(status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)
