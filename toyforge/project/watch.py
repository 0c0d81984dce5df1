"""Repeats a check on each save."""

from collections.abc import Callable, Collection, Iterator
from pathlib import Path

import watchfiles

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError

_POLL_MILLISECONDS = 200

ListFiles = Callable[[], Collection[Path]]


def watch_files(list_files: ListFiles, check: Callable[[], object]) -> None:
    """Run `check` now, and whenever one of the files changes, comes or goes, until interrupted.

    A failure is what the user is here to see, so only a wrong call ends the watch.
    """
    for count, _ in enumerate(_saves(list_files)):
        try:
            check()
        except ToyforgeError as error:
            if count == 0 and isinstance(error, UsageError):
                raise
            console.report(error)
        console.say("Watching for changes; Ctrl-C stops", "dim")


def _saves(list_files: ListFiles) -> Iterator[None]:
    """Yield at the start and after each save, and always with the watch on, so that none during a check is missed."""
    files = set(list_files())
    is_due = True
    while True:
        # Editors save by renaming, which ends a watch on the file itself. Its folder may be huge, so nothing recurses.
        folders = _folders_of(files)
        changes = watchfiles.watch(*folders, recursive=False, rust_timeout=_POLL_MILLISECONDS, yield_on_timeout=True)
        for changed in changes:
            if changed:
                before, files = files, set(list_files())
                is_due = is_due or before != files or any(Path(name) in files for _, name in changed)
                if _folders_of(files) != folders:
                    break
            if is_due:
                is_due = False
                yield


def _folders_of(files: Collection[Path]) -> set[Path]:
    """Return the files' folders and the folders right under those, where the next new file is likely to appear."""
    parents = {path.parent for path in files if path.parent.is_dir()}
    return parents | {child for parent in parents for child in parent.glob("[!.]*/")}
