"""Learns from the kernel which files are opened while something runs, by whichever program."""

import os
import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path

_IN_OPEN, _IN_ONESHOT = 0x20, 0x8000_0000
# inotify's event: the watch, the mask, a cookie, and the length of a name, which is 0 for the watch of a file.
_EVENT = struct.Struct("iIII")
# inotify gives this in place of a watch that it could not make, and reports under it that it has lost events.
_NO_WATCH = -1


def opened_during(action: Callable[[], None], paths: Collection[Path]) -> set[Path]:
    """Call `action`, and return those of the files that were opened meanwhile, or that could not be watched."""
    # A build with nothing to do would notice the time of this import.
    import ctypes

    libc = ctypes.CDLL(None)
    queue = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
    if queue < 0:
        action()
        return set(paths)
    try:
        mask = ctypes.c_uint32(_IN_OPEN | _IN_ONESHOT)
        watches = {path: libc.inotify_add_watch(queue, bytes(path), mask) for path in paths if path.is_file()}
        action()
        reported = set(_reported_watches(queue))
    finally:
        os.close(queue)
    return {path for path, watch in watches.items() if watch in reported or watch == _NO_WATCH or _NO_WATCH in reported}


def _reported_watches(queue: int) -> Iterator[int]:
    with suppress(BlockingIOError):
        while events := os.read(queue, 4096 * _EVENT.size):
            yield from (watch for watch, *_ in _EVENT.iter_unpack(events))
