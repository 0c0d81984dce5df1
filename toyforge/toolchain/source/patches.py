"""Choosing a patch series, and bringing a source tree to exactly that series."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import PatchError, UsageError, suggest
from toyforge.base.file_locks import temporary_folder
from toyforge.base.files import files_ending_in, write_if_changed
from toyforge.base.text import with_plain_lines
from toyforge.process.command import Finished, command
from toyforge.process.host import Host

_OPT_IN_SUFFIX = ".optional.patch"
_REMEDY = "The source tree is unchanged. Update the patch for this version of LLVM, or leave it out."


@dataclass(frozen=True)
class Patch:
    name: str
    content: bytes

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()


def choose(folder: Path, series: bool, names: Sequence[str]) -> tuple[Patch, ...]:
    """Return, in order, the series less its opt-in patches if `series`, and the patches named by number or file."""
    available = sorted(files_ending_in(folder, ".patch"), key=_position) if series or names else []
    chosen = {path for path in available if series and not path.name.lower().endswith(_OPT_IN_SUFFIX)}
    for name in names:
        matches = {
            path
            for path in available
            if Path(name).name in (path.name, path.stem) or (name.isdecimal() and int(name) == _position(path)[0])
        }
        if not matches:
            raise UsageError(f"{folder} has no patch {name}", suggest(name, (path.name for path in available)))
        chosen |= matches
    if series and not chosen:
        raise UsageError(f"{folder} holds no patches")
    return tuple(read(path) for path in available if path in chosen)


def read(path: Path) -> Patch:
    # LLVM's files end their lines with LF, whatever the editor that saved the patch did.
    content = with_plain_lines(path.read_bytes(), path)
    return Patch(path.name, content.removesuffix(b"\n") + b"\n")


def apply(patches: Sequence[Patch], source: Path, originals: Path, is_kept: Callable[[str], bool]) -> None:
    """Make `source` the original tree plus `patches`, touching only the files whose contents change.

    The series is tried on copies first. `originals` records each file before its first change: a copy under `kept`,
    or a mark under `absent` for a file that a patch creates.
    """
    with temporary_folder(source.parent, "patching-") as scratch:
        trial = scratch / "trial"
        touched = {patch: _touched_files(patch, scratch) for patch in patches}
        for name in {name for names in touched.values() for name in names if is_kept(name)}:
            _record_original(name, source, originals)
        (originals / "kept").mkdir(parents=True, exist_ok=True)
        shutil.copytree(originals / "kept", trial)
        for patch, names in touched.items():
            # A change taken from upstream often brings tests and docs, which are not unpacked.
            result = _git_apply(patch, trial, *(f"--exclude={name}" for name in names if not is_kept(name)))
            if result.status:
                raise PatchError(f"{patch.name} does not apply{_place(patch, result.stderr)}", _REMEDY, result.stderr)
        for name in _files_under(originals / "kept") + _files_under(originals / "absent"):
            if (trial / name).exists():
                write_if_changed(source / name, (trial / name).read_bytes())
            else:
                (source / name).unlink(missing_ok=True)


def _position(path: Path) -> tuple[int, str]:
    if not (number := re.match(r"\d+", path.name)):
        raise UsageError(f"{path} has no place in the series", "Start its name with a number, as in 0010-my-fix.patch.")
    return int(number[0]), path.name


def _files_under(folder: Path) -> list[str]:
    return [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]


def _record_original(name: str, source: Path, originals: Path) -> None:
    if not (originals / "kept" / name).exists() and not (originals / "absent" / name).exists():
        exists = (source / name).exists()
        write_if_changed(
            originals / ("kept" if exists else "absent") / name, (source / name).read_bytes() if exists else b""
        )


def _touched_files(patch: Patch, scratch: Path) -> list[str]:
    names: list[str] = []
    # A rename is listed by its new name, and in reverse by its old one.
    for direction in ((), ("--reverse",)):
        result = _git_apply(patch, scratch, "--numstat", "-z", *direction)
        if result.status:
            raise PatchError(f"{patch.name} is not a valid patch", _REMEDY, result.stderr)
        names += [entry.split("\t", 2)[2] for entry in result.stdout.split("\0") if entry]
    for name in names:
        if name.startswith("/") or ".." in Path(name).parts:
            raise PatchError(f"{patch.name} changes {name}, which is outside the source tree", _REMEDY)
    if not any("/" in name and name.partition("/")[0] not in ("lib", "include") for name in names):
        raise PatchError(
            f"{patch.name} changes nothing in llvm-project", "Paths must read like a/mlir/lib/IR/Types.cpp."
        )
    return names


def _git_apply(patch: Patch, folder: Path, *options: str) -> Finished:
    # Without GIT_DIR, git would take paths as relative to any repository around the cache.
    isolated = {"GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    with tempfile.NamedTemporaryFile(suffix=".patch") as file:
        Path(file.name).write_bytes(patch.content)
        return Host().capture(command("git", "apply", "-p1", *options, file.name, cwd=folder, env=isolated))


def _place(patch: Patch, complaint: str) -> str:
    """Turn git's `file:line` into the file and the hunk's number and header."""
    if not (failed := re.search(r"patch failed: (.*):(\d+)", complaint)):
        missing = re.search(r"error: (.*): (No such file|already exists)", complaint)
        return f" to {missing[1]}" if missing else ""
    file, line = failed.groups()
    text = patch.content.decode(errors="replace")
    section = re.split(rf"(?m)^--- [^/\n]*/{re.escape(file)}(?:\t.*)?$", text)[-1]
    headers = re.findall(r"(?m)^@@ -(\d+)(.*?@@)", section)
    hunks = (f", hunk {n} (@@ -{start}{rest})" for n, (start, rest) in enumerate(headers, 1) if start == line)
    return f" to {file}{next(hunks, '')}"
