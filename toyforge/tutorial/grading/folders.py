"""Folders as plain data, so that a sandbox is shown only files that toyforge wrote for it."""

from collections.abc import Mapping
from pathlib import Path

from toyforge.base.files import write_if_changed

Files = Mapping[str, bytes]
"""Contents by relative path."""


def write_folder(folder: Path, files: Files) -> Path:
    """Have this folder of toyforge's hold these files alone, for any user to read or run. Return it.

    A file that is right already keeps its time stamp.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for path in list(folder.rglob("*")):
        if path.is_file() and str(path.relative_to(folder)) not in files and "__pycache__" not in path.parts:
            path.unlink()
    for name, content in files.items():
        write_if_changed(folder / name, content)
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755)
    return folder
