"""Compares output with an expectation, through the toolchain's own FileCheck."""

import functools
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from toyforge.base import console
from toyforge.base.file_locks import temporary_folder
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.tutorial.examples import matching
from toyforge.tutorial.examples.cases import VALUES_STAGE

_TIMEOUT_SECONDS = 120
_NO_MATCH = 1
_EXPECTATION = "expectation"


@dataclass(frozen=True)
class Mismatch:
    complaint: str
    is_certain: bool = True
    """False if the patterns could not be applied, and so may well be right. Such a file is never replaced."""


Compare = Callable[[str, str, str], Mismatch | None]
"""Takes the stage, the expectation and the output."""


@contextmanager
def comparing(environment: BuildEnvironment, tree: Path) -> Iterator[Compare]:
    """Yield a function that is safe to call from several threads, and remembers its answers."""
    has_filecheck = environment.in_container or shutil.which("FileCheck", path=_own_tools(environment))
    if not has_filecheck:
        console.warn(f"{environment.toolchain} has no FileCheck, so a stand-in that knows fewer patterns is used")
    numbers = count()

    with temporary_folder(tree, "filecheck-") as scratch:

        @functools.cache
        def compare(stage: str, expectation: str, output: str) -> Mismatch | None:
            if has_filecheck and stage != VALUES_STAGE:
                return _run_filecheck(environment, scratch / str(next(numbers)), expectation, output)
            complaint = matching.mismatch(stage, expectation, _EXPECTATION, output)
            return Mismatch(complaint, is_certain=stage == VALUES_STAGE) if complaint else None

        yield compare


def naming(mismatch: Mismatch, name: str) -> str:
    """Return the first line of the complaint, about the file `name`."""
    line = mismatch.complaint.splitlines()[0]
    return name + (line.removeprefix(_EXPECTATION) if line.startswith(_EXPECTATION) else f": {line}")


def _own_tools(environment: BuildEnvironment) -> str:
    return ":".join(map(str, environment.toolchain.tool_folders))


def _run_filecheck(environment: BuildEnvironment, folder: Path, expectation: str, output: str) -> Mismatch | None:
    folder.mkdir()
    (folder / _EXPECTATION).write_text(expectation, encoding="utf-8")
    (folder / "output").write_text(output, encoding="utf-8")
    filecheck = environment.command("FileCheck", _EXPECTATION, "--input-file=output", "--allow-empty", cwd=folder)
    finished = environment.executor.capture(filecheck, _TIMEOUT_SECONDS)
    if not finished.status:
        return None
    complaint = finished.stderr.strip() or f"FileCheck ended with status {finished.status}"
    return Mismatch(complaint, is_certain=finished.status == _NO_MATCH or not expectation.strip())
