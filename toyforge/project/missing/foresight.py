"""What a project would miss next. Each new set of packages is a toolchain of its own, so all are best named at once."""

import os
import re
import shlex
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from toyforge.project.cmake_text import Call, calls_in
from toyforge.project.missing import known
from toyforge.project.sources import text_of

_BLOCKS = ("foreach", "function", "if", "macro", "while")
_DIRECTIVE = re.compile(r'(?m)^\s*#\s*(if|endif|include\s*[<"]([^>"]+))')
_INCLUDE_FLAGS = ("-I", "-isystem")


class _Compile(msgspec.Struct):
    directory: str
    file: str
    command: str = ""


def certain_calls(folder: Path, failed: Collection[str]) -> Iterator[tuple[Path, Call]]:
    """Yield the commands that run whatever the options are, each with its folder.

    Those count too that are in one branch with a search for one of the `failed` names.
    """
    pending, seen = [(folder, folder / "CMakeLists.txt")], set[Path]()
    while pending:
        folder, file = pending.pop(0)
        if file.resolve() in seen:
            continue
        seen.add(file.resolve())
        calls = list(_with_branches(text_of(file)))
        taken = [(), *(branch for branch, call in calls if set(failed) & set(call.arguments) and "find" in call.name)]
        for branch, call in calls:
            if call.arguments and any(branch == each[: len(branch)] for each in taken):
                yield folder, call
                named = folder / re.sub(r"^\$\{\w+_(SOURCE|LIST)_DIR\}/", "", call.arguments[0])
                if call.name == "add_subdirectory":
                    pending.append((named, named / "CMakeLists.txt"))
                elif call.name == "include":
                    pending += [(folder, named), (folder, folder / "cmake" / f"{named.name}.cmake")]


def required_by(call: Call) -> known.Dependency | None:
    """Return the dependency without which this command stops CMake."""
    if "REQUIRED" not in call.arguments:
        return None
    # The toolchain has the programs `clang` and `python` in any case.
    words = {"find_package": call.arguments[:1], "pkg_check_modules": call.arguments[1:]}.get(call.name, ())
    if call.name == "find_program":
        words = tuple(word for word in call.arguments[1:] if not word.startswith(("clang", "python")))
    return next(filter(None, (known.named(re.split("[<>=]", word)[0]) for word in words)), None)


def unmet_includes(tree: Path) -> Iterator[str]:
    """Yield the well-known headers that a source includes outside of any #if, and that its include folders lack."""
    for each in _compiles(tree):
        depth = 0
        for directive, header in _DIRECTIVE.findall(text_of(Path(each.file))):
            depth += {"if": 1, "endif": -1}.get(directive, 0)
            if not depth and known.with_header(header):
                folders = [Path(each.file).parent, *_include_folders(each)]
                if not any(os.path.exists(folder / header) for folder in folders):  # noqa: PTH110 - never raises
                    yield header


def absent_include_folders(tree: Path, within: Path) -> list[Path]:
    folders = {folder for each in _compiles(tree) for folder in _include_folders(each)}
    return sorted(folder for folder in folders if folder.is_relative_to(within) and not os.path.exists(folder))  # noqa: PTH110


def _compiles(tree: Path) -> list[_Compile]:
    if not (listing := tree / "compile_commands.json").is_file():
        return []
    return msgspec.json.decode(listing.read_bytes().decode(errors="replace"), type=list[_Compile])


def _include_folders(each: _Compile) -> Iterator[Path]:
    words = shlex.split(each.command)
    for word, following in zip(words, [*words[1:], ""], strict=True):
        for flag in _INCLUDE_FLAGS:
            if word.startswith(flag):
                yield Path(each.directory, word.removeprefix(flag) or following)


def _with_branches(text: str) -> Iterator[tuple[tuple[int, ...], Call]]:
    """Yield each command with the numbers of the commands that have opened the blocks around it."""
    branch: tuple[int, ...] = ()
    for number, call in enumerate(calls_in(text)):
        if call.name in ("else", "elseif") or (call.name.startswith("end") and call.name[3:] in _BLOCKS):
            branch = branch[:-1]
        if call.name in ("else", "elseif", *_BLOCKS):
            branch = (*branch, number)
        yield branch, call
