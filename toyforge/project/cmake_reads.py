"""The files that a project's CMake code reads, itself or through a program, of which CMake tells ninja nothing."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

_FILE_NAME = "trace.json"
_RUNS_A_PROGRAM = ("execute_process", "exec_program", "try_run")
_READS_NO_FILE = (
    "APPEND",
    "GLOB",
    "GLOB_RECURSE",
    "MAKE_DIRECTORY",
    "REAL_PATH",
    "RELATIVE_PATH",
    "TO_CMAKE_PATH",
    "WRITE",
)


class _Call(msgspec.Struct):
    cmd: str = ""
    args: list[str] = []
    file: str = ""


def options(files: Collection[Path], folder: Path) -> list[str]:
    """Return the options that have CMake write each command of these files into `folder`."""
    names = sorted({"CMakeLists.txt", *(path.name for path in files if path.suffix == ".cmake")})
    trace = ["--trace-expand", "--trace-format=json-v1", f"--trace-redirect={folder / _FILE_NAME}"]
    return [*trace, *(f"--trace-source={name}" for name in names)]


def commands_run(folder: Path) -> int:
    """Return how far CMake has come in the project's code."""
    trace = folder / _FILE_NAME
    return trace.read_bytes().count(b"\n") if trace.exists() else 0


def files_read(folder: Path, root: Path, tree: Path, files: Collection[Path], opened: Collection[Path]) -> set[Path]:
    """Return those of the project's `files` that CMake may have read. `opened` were opened by anyone while it ran."""
    lines = (folder / _FILE_NAME).read_text("utf-8", "replace").split("\n")
    calls = [msgspec.json.decode(line, type=_Call) for line in lines if line]
    calls = [call for call in calls if Path(call.file) in files]
    # A relative name starts at the folder that is being configured, which the trace does not name.
    starts = {Path(call.file).parent for call in calls}

    def named_by(call: _Call) -> Iterator[Path]:
        words = {word for argument in call.args for word in argument.split(";") if word}
        paths = {Path(os.path.normpath(start / word)) for word in words for start in starts}
        return (path for path in paths if path.is_relative_to(root) and not path.is_relative_to(tree))

    read: set[Path] = set()
    for call in calls:
        command = call.cmd.lower()
        if command in (*_RUNS_A_PROGRAM, "try_compile"):
            read.update(filter(os.path.isfile, named_by(call)))
        elif command == "file" and call.args[0] not in _READS_NO_FILE:
            named = set(filter(os.path.exists, named_by(call)))
            read.update(filter(os.path.isfile, named), (file for file in files if not named.isdisjoint(file.parents)))
    programs = [call for call in calls if call.cmd.lower() in _RUNS_A_PROGRAM]
    if programs or any(call.cmd.lower().startswith(("try_compile", "check_")) for call in calls):
        # If the kernel has not seen CMake open its own code, it cannot watch this file system.
        read.update(opened if Path(calls[0].file) in opened else files)
    if programs:
        # Python only looks at the time of a module whose bytecode it has kept.
        read.update(file for file in files if file.suffix == ".py" and file.with_name("__pycache__").exists())
    if any(Path(word).name == "git" for call in programs for word in call.args):
        read.add(root / ".git/logs/HEAD")
    return read
