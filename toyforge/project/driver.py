"""How a compiler's driver is called: `DRIVER -emit=STAGE [-opt] FILE`."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace


@dataclass(frozen=True)
class InputFile:
    """How a command names the user's file."""

    name: str
    cwd: Path
    mounts: tuple[Path, ...]
    """What a container must be given for that."""


def require_file(file: str) -> Path:
    if not Path(file).is_file():
        raise UsageError(f"there is no file {file}", "To read from a pipe, give - as the file.")
    return Path(file).resolve()


def input_file(workspace: Workspace, file: str) -> InputFile:
    """Keep the name as typed, which the user expects in messages, unless a container cannot see the way to it."""
    mounts = () if file == "-" else (require_file(file),)
    here = Path.cwd()
    if workspace.settings.container and not (here.is_relative_to(workspace.root) and mounts == (here / file,)):
        return InputFile(str(mounts[0]) if mounts else file, workspace.root, mounts)
    return InputFile(file, here, mounts)


def stage_flags(stage: str, optimize: bool) -> list[str]:
    return [f"-emit={stage}", "-opt"] if optimize else [f"-emit={stage}"]


def compiler_argv(compiler: Path, flags: Sequence[str], file: str) -> tuple[str, ...]:
    """Dumps go to stdout unless `flags` say otherwise, and a file whose name starts with `-` is still a file."""
    return (str(compiler), "-o", "-", *flags, "--", file)


def say_how_to_debug(argv: Sequence[str]) -> None:
    console.say(f"To run this under gdb: {shlex.join(['gdb', '--args', *argv])}")
