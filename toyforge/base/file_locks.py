"""File locks: folders that one run holds against all others, and the removal of those that nobody holds."""

import errno
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from toyforge.base import console

if TYPE_CHECKING:
    import filelock

LOCK_NAME = ".toyforge-lock"
"""NFS shares a lock between machines only if it is on a regular file that is open for writing."""

_RANDOM_BYTES = 8
_ATTEMPTS = 20


@contextmanager
def locked(folder: Path, purpose: str) -> Iterator[None]:
    """Make `folder` and hold it against other runs. The kernel frees the lock, so kill -9 blocks nobody."""
    with ExitStack() as stack:
        try:
            stack.enter_context(held(folder, wait=False))
        except TimeoutError:
            console.say(f"Waiting for another run that is {purpose}")
            stack.enter_context(held(folder))
        yield


def remove_when_idle(folder: Path) -> None:
    """Remove a folder of toyforge's, once no other run holds it."""
    with _then_removed(folder, locked(folder, f"using {folder}")):
        pass


def remove_if_idle(folder: Path) -> None:
    """Tidy a folder of toyforge's away, unless it is in use, gone, or another user's."""
    with suppress(OSError):
        status = folder.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid():
            with _then_removed(folder, held(folder, wait=False)):
                pass


@contextmanager
def temporary_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Yield a new folder that goes with the block. Those that killed runs left under this prefix go first."""
    for abandoned in parent.glob(prefix + "[0-9a-f]" * 2 * _RANDOM_BYTES):
        remove_if_idle(abandoned)
    folder = parent / (prefix + os.urandom(_RANDOM_BYTES).hex())
    with _then_removed(folder, held(folder)):
        yield folder


@contextmanager
def held(folder: Path, wait: bool = True) -> Iterator[None]:
    """Do as `locked` does, without a word. If `wait` is false, a folder in use raises TimeoutError."""
    lock = _acquire(folder / LOCK_NAME, wait)
    with ExitStack() as stack:
        stack.callback(lock.release)
        # filelock would leave the file behind, even in a user's project.
        stack.callback((folder / LOCK_NAME).unlink, missing_ok=True)
        yield


@contextmanager
def _then_removed(folder: Path, lock: AbstractContextManager[None]) -> Iterator[None]:
    """Empty the folder under its lock, and remove it afterwards: NFS removes no folder that holds an open file."""
    try:
        with lock:
            try:
                yield
            finally:
                for path in folder.iterdir():
                    if path.is_dir() and not path.is_symlink():
                        shutil.rmtree(path)
                    elif path.name != LOCK_NAME:
                        path.unlink()
    finally:
        with suppress(OSError):
            folder.rmdir()


def _acquire(path: Path, wait: bool) -> "filelock.BaseFileLock":
    # Most runs of the compiler launcher take no lock, and this import would add a fifth to their start.
    import filelock

    def require_in_place(descriptor: int) -> None:
        """A lock on a removed file excludes nobody. filelock goes by the count of links, which NFS keeps up."""
        if not os.path.samestat(os.fstat(descriptor), path.stat()):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    # In a cache that a group shares, one user's lock must be open to the next.
    lock = filelock.FileLock(path, mode=0o666, fallback_to_soft=False, on_acquired=require_in_place)
    for _ in range(_ATTEMPTS - 1):
        # The run before us may have removed the file or the folder just now.
        with suppress(FileExistsError, FileNotFoundError):
            lock.acquire(blocking=wait)
            return lock
    lock.acquire(blocking=wait)
    return lock
