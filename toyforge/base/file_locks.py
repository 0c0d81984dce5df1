"""Folders that one run holds against all others, and the removal of those that nobody holds."""

import fcntl
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

from toyforge.base import console

LOCK_NAME = ".toyforge-lock"
"""NFS shares a lock between machines only if it is on a regular file that is open for writing."""

_RANDOM_BYTES = 8


@contextmanager
def locked(folder: Path, purpose: str) -> Iterator[None]:
    """Make `folder` and hold it against other runs. The kernel frees the lock, so kill -9 blocks nobody."""
    with ExitStack() as stack:
        try:
            stack.enter_context(held(folder, wait=False))
        except BlockingIOError:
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
    """Do as `locked` does, without a word. If `wait` is false, a folder in use raises BlockingIOError."""
    path = folder / LOCK_NAME
    while True:
        descriptor = _create(path)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The run before us removes the file, and a lock on a removed file excludes nobody.
            if _is_at(descriptor, path):
                try:
                    yield
                finally:
                    path.unlink(missing_ok=True)
                return
        finally:
            os.close(descriptor)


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


def _create(path: Path, attempts: int = 20) -> int:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666)
    except (FileExistsError, FileNotFoundError):
        # Another run may have removed the folder just now.
        if attempts:
            return _create(path, attempts - 1)
        raise
    # In a cache that a group shares, one user's lock must be open to the next.
    with suppress(PermissionError):
        os.fchmod(descriptor, 0o666)
    return descriptor


def _is_at(descriptor: int, path: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), path.stat())
    except FileNotFoundError:
        return False
