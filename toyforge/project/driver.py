"""How a compiler's driver is called: `DRIVER -emit=STAGE [-opt] FILE`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import UsageError, suggest


@dataclass(frozen=True)
class Driver:
    path: Path
    stages: Sequence[str] = ()
    """The values of its `-emit`, in order. A program that is called in another way, such as an opt tool, has none."""
    default_stage: str | None = None
    has_opt: bool = False
    first_ir: str = "IR"
    """What `explore` calls the IR that it starts from."""
    flags: Sequence[str] = ()
    """What each call starts with, such as the options that load plugins."""

    def argv(self, file: str, stage: str | None, optimize: bool, more_flags: Sequence[str]) -> tuple[str, ...]:
        if self.stages and stage and stage not in self.stages:
            raise UsageError(f"{self.path.name} has no --emit {stage}", suggest(stage, self.stages))
        flags = [*self.flags, *stage_flags(stage or self.default_stage, optimize), *more_flags]
        return compiler_argv(self.path, flags, file) if self.stages else (str(self.path), *flags, file)


def require_file(file: str, remedy: str = "") -> Path:
    if not Path(file).is_file():
        raise UsageError(f"there is no file {file}", remedy)
    return Path(file).resolve()


def mounts_for(file: str) -> tuple[Path, ...]:
    """Return what a container must be given to read the user's file. `-` is stdin."""
    return () if file == "-" else (require_file(file, "To read from a pipe, give - as the file."),)


def input_file(file: str, mounted_root: Path | None) -> tuple[str, Path]:
    """Return the file's name for a command, and the folder to run that in.

    The name stays as typed, which the user expects in messages, unless a container cannot see the way to it.
    """
    mounts, here = mounts_for(file), Path.cwd()
    if mounted_root and not (here.is_relative_to(mounted_root) and mounts == (here / file,)):
        return str(mounts[0]) if mounts else file, mounted_root
    return file, here


def stage_flags(stage: str | None, optimize: bool) -> list[str]:
    return [*([f"-emit={stage}"] if stage else []), *(["-opt"] if optimize else [])]


def compiler_argv(compiler: Path, flags: Sequence[str], file: str) -> tuple[str, ...]:
    """Dumps go to stdout unless `flags` say otherwise, and a file whose name starts with `-` is still a file."""
    return (str(compiler), "-o", "-", *flags, "--", file)


def driver_from_help(program: Path, usage: str) -> Driver:
    """Learn from a program's `--help` how it is called. Without a stage, it goes as far as it can."""
    values = re.search(r"(?m)^ +--emit=<value>.*\n((?: +=.*\n)+)", usage)
    stages = re.findall(r"(?m)^ +=(\S+)", values[1]) if values and re.search(r"(?m)^ +-o ", usage) else []
    last = next((stage for stage in reversed(stages) if stage != "bytecode"), None)
    return Driver(program, stages, last, has_opt=bool(re.search(r"(?m)^ +--opt ", usage)))
