"""build/coverage/, and how to tell toyforge's from a folder of the user's with that name."""

from contextlib import suppress
from pathlib import Path

NAME = "coverage"

# This also keeps the report from counting among the project's files.
_MARK = "CACHEDIR.TAG"
_MARK_TEXT = b"Signature: 8a477f597d28d172789f06886806bc55\n# toyforge's coverage report.\n"
_FILES = ("index.html", "lcov.info", ".gitignore", _MARK)


def create(build: Path) -> Path:
    (build / NAME).mkdir(parents=True, exist_ok=True)
    (build / NAME / _MARK).write_bytes(_MARK_TEXT)
    (build / NAME / ".gitignore").write_bytes(b"*\n")
    return build / NAME


def remove(build: Path) -> bool:
    """Remove toyforge's files there. Return whether a new report would overwrite nothing."""
    folder = build / NAME
    if (folder / _MARK).is_file() and (folder / _MARK).read_bytes() == _MARK_TEXT:
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):
            folder.rmdir()
    return not (folder.is_file() or any((folder / name).exists() for name in _FILES))
