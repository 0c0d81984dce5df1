"""The one answer to "has this input changed". Ninja goes by time stamps, and a restored file keeps its old one."""

import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import sha256_of, write_if_changed
from toyforge.project.ninja_graph import LOG_NAME, explicit_inputs

_FILE_NAME = "inputs.json"
# A file system's clock may tick as seldom as this, so a file that was changed so shortly before may change unseen.
_TICK_NS = 2_000_000_000
_UNKNOWN = ""


class Stamp(documents.Record, frozen=True, array_like=True):
    """Nothing writes to a file, or puts another in its place, without changing one of these."""

    size: int
    inode: int
    modified: int
    changed: int


class Seen(documents.Record, frozen=True, array_like=True):
    stamp: Stamp
    sha256: str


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
    held_still: bool = True
    """Once the build has ended: whether no input changed during it."""


@contextmanager
def tracked(tree: Path, files: Mapping[str, Path], list_dependencies: Callable[[], str]) -> Iterator[Inputs]:
    """Have the build in this block redo all that depends on a changed file, whatever that file's time stamp.

    If CMake must run again, though ninja would see no reason, the tree is left without its build.ninja.
    `list_dependencies` returns what `ninja -t deps` prints. The files themselves are never touched.
    """
    last = documents.read_or_none(tree / _FILE_NAME, Snapshot)
    now = _scan(files, last)
    log = _stamp(tree / LOG_NAME)
    known = last.files if last else {}
    trusts_hashes = last is not None and last.ninja_log == log
    changed = {
        name
        for name, seen in now.files.items()
        if name not in known or known[name].sha256 != seen.sha256 or not (trusts_hashes or known[name] == seen)
    }
    added_or_removed = known.keys() ^ now.files.keys()

    need_configuring = bool(added_or_removed)
    if log:
        unseen = {files[name] for name in changed if now.files[name].stamp.modified <= log.modified}
        if added_or_removed:
            # An archive or a copy restores the times of folders too.
            unseen |= {folder for path in files.values() for folder in path.parents}
        if unseen:
            need_configuring |= _forget_outputs_of(unseen, tree, list_dependencies())
    if need_configuring:
        (tree / "build.ninja").unlink(missing_ok=True)

    inputs = Inputs({name: seen.sha256 for name, seen in now.files.items()}, bool(changed or added_or_removed))
    if inputs.have_changed:
        # Should the build be killed, the next one must know what this one may have compiled.
        documents.write_json(tree / _FILE_NAME, now)
    try:
        yield inputs
    finally:
        moved = {name for name, seen in now.files.items() if _stamp(files[name]) != seen.stamp}
        inputs.held_still = not moved
        after = now.files | {name: Seen(now.files[name].stamp, _UNKNOWN) for name in moved}
        documents.write_json(tree / _FILE_NAME, Snapshot(now.taken, after, _stamp(tree / LOG_NAME)))


def _scan(files: Mapping[str, Path], last: Snapshot | None) -> Snapshot:
    taken = time.time_ns()
    settled = {}
    if last:
        settled = {name: seen for name, seen in last.files.items() if seen.stamp.changed < last.taken - _TICK_NS}
    found = {}
    for name, path in files.items():
        if stamp := _stamp(path):
            seen = settled.get(name)
            found[name] = seen if seen and seen.stamp == stamp else Seen(stamp, sha256_of(path))
    return Snapshot(taken, found)


def _stamp(path: Path) -> Stamp | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return Stamp(status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


def _forget_outputs_of(paths: Collection[Path], tree: Path, dependencies: str) -> bool:
    """Keep in ninja's log only the outputs that are known not to read `paths`: it makes the others again.

    Return whether CMake itself reads one of them.
    """
    reads = explicit_inputs(tree)
    for entry in dependencies.split("\n\n"):
        heading, *names = entry.split("\n    ")
        if (output := heading.rpartition(": #deps")[0]) in reads:
            reads[output] |= set(names)

    real = set(map(os.path.realpath, paths))
    last_parts = {path.name for path in paths}
    named = (name for name in set().union(*reads.values()) if name.rpartition("/")[2] in last_parts)
    spellings = {name for name in named if os.path.realpath(tree / name) in real}
    sound = {output for output, names in reads.items() if names.isdisjoint(spellings)}

    # After its heading, each line of the log is: start, end, time, output, hash of the command.
    heading, *lines = os.fsdecode((tree / LOG_NAME).read_bytes()).split("\n")
    kept = [line for line in lines if sound.intersection(line.split("\t")[3:4])]
    write_if_changed(tree / LOG_NAME, os.fsencode("\n".join([heading, *kept, ""])))
    return "build.ninja" not in sound
