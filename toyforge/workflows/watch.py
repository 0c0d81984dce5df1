"""Repeats a check on each save."""

from collections.abc import Callable
from pathlib import Path

import watchfiles

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.workspace import Workspace
from toyforge.workflows.examples.cases import examples_folder

_POLL_MILLISECONDS = 200


def watch(workspace: Workspace, file: Path | None, check: Callable[[], object]) -> None:
    """Run `check` now and after each change, until interrupted. A failure is what the user is here to see."""
    folders = [workspace.toy] if file else [workspace.toy, examples_folder(workspace)]
    is_not_junk = watchfiles.DefaultFilter()

    def matters(change: watchfiles.Change, name: str) -> bool:
        path = Path(name)
        in_folders = any(path.is_relative_to(folder) for folder in folders) and not path.name.startswith(".")
        return path == file or (in_folders and is_not_junk(change, name))

    # Editors save by renaming, which ends a watch on the file itself. Its folder may be huge, so nothing recurses.
    watched = [*folders, *(path for folder in folders for path in folder.rglob("*") if path.is_dir())]
    watched += [file.parent] if file else []
    changes = watchfiles.watch(
        *watched, watch_filter=matters, recursive=False, rust_timeout=_POLL_MILLISECONDS, yield_on_timeout=True
    )
    # The first, empty answer shows that the watch is on, so no save during the first check is missed.
    for count, changed in enumerate(changes):
        if changed or count == 0:
            try:
                check()
            except ToyforgeError as error:
                if count == 0 and isinstance(error, UsageError):
                    raise
                console.report(error)
            console.say("Watching for changes; Ctrl-C stops", "dim")
