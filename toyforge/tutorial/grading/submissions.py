"""Finds the submissions in a folder, and reads each as a change to toy/."""

import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from toyforge.base import console
from toyforge.base.errors import EncodingError, UsageError
from toyforge.base.text import with_plain_lines
from toyforge.tutorial.generator.outline import CATALOG_NAME
from toyforge.tutorial.grading.folders import Files
from toyforge.tutorial.grading.members import (
    Member,
    SubmissionError,
    file_member,
    folder_members,
    is_hidden,
    zip_members,
)

_PATCH_SUFFIXES = (".patch", ".diff")
_ZIP_SUFFIX = ".zip"
_MOST_BYTES = 50_000_000
_MOST_FILES = 5000
_LONGEST_PATH = 200
_FIRST_NAME_IN_A_PATCH = re.compile(rb'(?m)^\+\+\+ "?[^/\s]+/([^/\s]+)')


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
    for path in sorted(folder.iterdir()):
        if not is_hidden(path.name) and path not in not_submitted:
            name = _name_of(path)
            if name in found:
                raise UsageError(f"{found[name].path} and {path.name} have the same name", "Rename or remove one.")
            found[name] = Submission(name, path)
    if not found:
        raise UsageError(f"{folder} holds no submission")
    return list(found.values())


def read_change(submission: Submission, handout: Files) -> Change:
    """Compare contents, so that time stamps and line ends cause no compile."""
    path = submission.path
    if path.is_symlink():
        raise SubmissionError("is a link, which is not followed")
    try:
        if path.is_dir():
            return _change_in(folder_members(path), path, handout)
        if path.suffix.lower() in (*_PATCH_SUFFIXES, _ZIP_SUFFIX):
            return _change_in([file_member(path, PurePosixPath(path.name))], path.parent, handout)
    except OSError as error:
        raise SubmissionError(f"cannot be read: {error.strerror}") from None
    raise SubmissionError("is neither a folder nor a .zip, .patch or .diff file")


def read_toy(toy: Path) -> Files:
    return _read_sources(folder_members(toy), PurePosixPath())


def _name_of(path: Path) -> str:
    """A zip file that was also unpacked beside itself keeps its suffix."""
    is_packed = path.suffix.lower() == _ZIP_SUFFIX and not path.with_suffix("").exists()
    has_suffix = is_packed or path.suffix.lower() in _PATCH_SUFFIXES
    return path.stem if has_suffix and path.is_file() and not path.is_symlink() else path.name


def _change_in(members: Sequence[Member], folder: Path | None, handout: Files) -> Change:
    """`folder` holds the members, unless a zip file does."""
    work = _find_work(members, takes_zip=folder is not None)
    if work.path.name == CATALOG_NAME:
        files = _read_sources(members, work.path.parent)
        written = {name: content for name, content in files.items() if handout.get(name) != content}
        return Change(written, sorted(handout.keys() - files.keys()))
    if folder and work.path.suffix.lower() == _ZIP_SUFFIX:
        with zip_members(folder / work.path) as packed:
            return _change_in(packed, None, handout)
    return _change_by_patch(_read_patch(work), handout)


def _find_work(members: Sequence[Member], takes_zip: bool) -> Member:
    """Return the outermost patch or catalog of a toy/, whatever folders are around it; failing those, a zip file."""
    files = [each for each in members if each.read]
    found = [each for each in members if each.path.name == CATALOG_NAME]
    found += [each for each in files if each.path.suffix.lower() in _PATCH_SUFFIXES]
    if takes_zip and not found:
        found = [each for each in files if each.path.suffix.lower() == _ZIP_SUFFIX]
    if not found:
        raise SubmissionError(f"holds neither a patch nor a toy/ with its {CATALOG_NAME}; links are not followed")
    first, *others = sorted(found, key=lambda each: (_depth(each.path), each.path))
    if others and _depth(others[0].path) == _depth(first.path):
        one, other = (each.path.parent if each.path.name == CATALOG_NAME else each.path for each in (first, others[0]))
        raise SubmissionError(f"holds both {one} and {other}")
    return first


def _depth(path: PurePosixPath) -> int:
    """A toy/ stands for the checkout around it, and so comes before the patches that a checkout holds."""
    if path.name != CATALOG_NAME:
        return len(path.parts)
    return len(path.parts) - (2 if path.parent.name.lower() == "toy" else 1)


def _read_sources(members: Sequence[Member], toy: PurePosixPath) -> Files:
    """Return all but toy/test, which may hold a teacher's tests."""
    inside = ((each.path.relative_to(toy), each) for each in members if toy in each.path.parents)
    sources = [(name, each) for name, each in inside if name.parts[0] != "test"]
    if len(sources) > _MOST_FILES or sum(each.size for _, each in sources) > _MOST_BYTES:
        raise SubmissionError(f"toy/ holds over {console.size(_MOST_BYTES)} or {_MOST_FILES} files")
    if any(len(os.fsencode(name)) > _LONGEST_PATH for name, _ in sources):
        raise SubmissionError(f"toy/ holds a path of over {_LONGEST_PATH} bytes")
    folders = {folder for name, _ in sources for folder in name.parents}
    files: dict[str, bytes] = {}
    for name, member in sources:
        if not member.read:
            raise SubmissionError(f"toy/{name} is a link, a special file or a closed folder, which is not read")
        if str(name) in files or name in folders:
            raise SubmissionError(f"holds toy/{name} twice")
        files[str(name)] = _plain_text(member.read(), f"toy/{name}")
    return files


def _change_by_patch(patch: bytes, handout: Files) -> Change:
    first_names = set(map(os.fsdecode, _FIRST_NAME_IN_A_PATCH.findall(patch)))
    if first_names.isdisjoint({"toy", *(name.partition("/")[0] for name in handout)}):
        raise SubmissionError("the patch changes nothing in toy/")
    return Change(patch=patch, patch_starts_at_checkout="toy" in first_names)


def _read_patch(patch: Member) -> bytes:
    if patch.size > _MOST_BYTES or not patch.read:
        raise SubmissionError(f"the patch is over {console.size(_MOST_BYTES)}")
    return _plain_text(patch.read(), "the patch")


def _plain_text(content: bytes, name: str) -> bytes:
    try:
        return with_plain_lines(content, name)
    except EncodingError as error:
        raise SubmissionError(error.cause) from None


def _is_toy(folder: Path) -> bool:
    return not folder.is_symlink() and os.path.lexists(folder / CATALOG_NAME)
