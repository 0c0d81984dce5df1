"""Finds the submissions in a folder, and reads each as a change to toy/."""

import codecs
import os
import re
import stat
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.toy.generator.outline import CATALOG_NAME
from toyforge.toy.grading.folders import Files, with_plain_lines

_PATCH_SUFFIXES = (".patch", ".diff")
_MOST_BYTES = 50_000_000
_MOST_FILES = 5000
_LONGEST_PATH = 255
_FIRST_NAME_IN_A_PATCH = re.compile(rb'(?m)^\+\+\+ "?[^/\s]+/([^/\s]+)')


class SubmissionError(ToyforgeError):
    """One submission cannot be tested. The cause is its reason, and the others go on."""


@dataclass(frozen=True)
class Submission:
    name: str
    path: Path


@dataclass(frozen=True)
class Change:
    """What turns the handout's toy/ into a submission's."""

    written: Files = field(default_factory=dict)
    removed: Collection[str] = ()
    patch: bytes | None = None
    patch_starts_at_checkout: bool = False
    """Whether the patch names a/toy/lib/..., and not a/lib/..."""


def find_submissions(folder: Path, not_submitted: Collection[Path]) -> list[Submission]:
    """Take every entry that is not hidden, so that one of the wrong kind gets a row too."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder", "Name the folder that holds a folder or patch for each student.")
    if _is_toy(folder) or _is_toy(folder / "toy"):
        raise UsageError(f"{folder} is one submission, not a folder of them", "Put it in a folder, and name that.")
    found: dict[str, Submission] = {}
    for path in _entries(folder):
        if path not in not_submitted:
            name = path.stem if _is_patch(path) else path.name
            if name in found:
                raise UsageError(f"{found[name].path} and {path.name} have the same name", "Rename or remove one.")
            found[name] = Submission(name, path)
    if not found:
        raise UsageError(f"{folder} holds no submission")
    return list(found.values())


def read_change(submission: Submission, handout: Files) -> Change:
    """Compare contents, so that time stamps and line ends cause no compile."""
    try:
        work = _find_work(submission.path)
        if _is_patch(work):
            return _change_by_patch(_read_patch(work), handout)
        files = read_toy(work)
    except OSError as error:
        raise SubmissionError(f"cannot be read: {error.strerror}") from None
    written = {name: content for name, content in files.items() if handout.get(name) != content}
    return Change(written, sorted(handout.keys() - files.keys()))


def read_toy(toy: Path) -> Files:
    """Return all but the hidden files and toy/test, which may hold a teacher's tests. No link is followed."""
    files: dict[str, bytes] = {}
    room = _MOST_BYTES
    folders = [toy]
    while folders:
        for path in _entries(folders.pop()):
            name, status = str(path.relative_to(toy)), path.lstat()
            if name == "test":
                continue
            if len(name) > _LONGEST_PATH:
                raise SubmissionError(f"toy/ holds a path of over {_LONGEST_PATH} characters")
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
                continue
            if not stat.S_ISREG(status.st_mode):
                raise SubmissionError(f"toy/{name} is a link or a special file, which is not read")
            room -= status.st_size
            if room < 0 or len(files) == _MOST_FILES:
                raise SubmissionError(f"toy/ holds over {console.size(_MOST_BYTES)} or {_MOST_FILES} files")
            files[name] = with_plain_lines(path.read_bytes())
    return files


def _find_work(path: Path) -> Path:
    """Return the submission's toy/ or its patch. An unpacked archive often has one more folder around it."""
    if path.is_symlink():
        raise SubmissionError("is a link, which is not followed")
    if _is_patch(path) or _is_toy(path):
        return path
    if not path.is_dir():
        raise SubmissionError("is neither a folder nor a .patch or .diff file; unpack an archive first")
    if _is_toy(path / "toy"):
        return path / "toy"
    found = list(_work_inside(path))
    if len(found) > 1:
        raise SubmissionError(f"holds both {found[0].relative_to(path)} and {found[1].relative_to(path)}")
    if not found:
        raise SubmissionError(f"holds neither a patch nor a toy/ with its {CATALOG_NAME}; links are not followed")
    return found[0]


def _work_inside(folder: Path) -> Iterator[Path]:
    for path in _entries(folder):
        if _is_patch(path) or _is_toy(path):
            yield path
        elif not path.is_symlink() and _is_toy(path / "toy"):
            yield path / "toy"


def _change_by_patch(patch: bytes, handout: Files) -> Change:
    first_names = set(map(os.fsdecode, _FIRST_NAME_IN_A_PATCH.findall(patch)))
    if first_names.isdisjoint({"toy", *(name.partition("/")[0] for name in handout)}):
        raise SubmissionError("the patch changes nothing in toy/")
    return Change(patch=patch, patch_starts_at_checkout="toy" in first_names)


def _read_patch(path: Path) -> bytes:
    if path.stat().st_size > _MOST_BYTES:
        raise SubmissionError(f"the patch is over {console.size(_MOST_BYTES)}")
    content = path.read_bytes()
    # This is what `git diff > FILE` writes in Windows PowerShell.
    if content.startswith(codecs.BOM_UTF16_LE):
        content = content.decode("utf-16", errors="replace").encode()
    return with_plain_lines(content)


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _is_toy(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.lexists(folder / CATALOG_NAME)


def _is_patch(path: Path) -> bool:
    return path.suffix.lower() in _PATCH_SUFFIXES and path.is_file() and not path.is_symlink()
