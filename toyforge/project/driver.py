"""How a compiler's driver is called: `DRIVER -emit=STAGE [-opt] FILE`."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError


def require_file(file: str) -> Path:
    if not Path(file).is_file():
        raise UsageError(f"there is no file {file}", "To read from a pipe, give - as the file.")
    return Path(file).resolve()


def mounts_for(file: str) -> tuple[Path, ...]:
    """Return what a container must be given to read the user's file. `-` is stdin."""
    return () if file == "-" else (require_file(file),)


def input_file(file: str, mounted_root: Path | None) -> tuple[str, Path]:
    """Return the file's name for a command, and the folder to run that in.

    The name stays as typed, which the user expects in messages, unless a container cannot see the way to it.
    """
    mounts, here = mounts_for(file), Path.cwd()
    if mounted_root and not (here.is_relative_to(mounted_root) and mounts == (here / file,)):
        return str(mounts[0]) if mounts else file, mounted_root
    return file, here


def stage_flags(stage: str, optimize: bool) -> list[str]:
    return [f"-emit={stage}", "-opt"] if optimize else [f"-emit={stage}"]


def compiler_argv(compiler: Path, flags: Sequence[str], file: str) -> tuple[str, ...]:
    """Dumps go to stdout unless `flags` say otherwise, and a file whose name starts with `-` is still a file."""
    return (str(compiler), "-o", "-", *flags, "--", file)


def say_how_to_debug(argv: Sequence[str]) -> None:
    console.say(f"To run this under gdb: {shlex.join(['gdb', '--args', *argv])}")
