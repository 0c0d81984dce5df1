"""Compares a compiler's output with what is expected: values as text, and IR through FileCheck."""

import functools
import io
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from toyforge.base import console
from toyforge.base.file_locks import temporary_folder
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.tutorial.examples.cases import VALUES_STAGE

_TIMEOUT_SECONDS = 120
_NO_MATCH_STATUS = 1
# FileCheck knows the patterns under this name, so one answer serves every file with the same text.
_PATTERNS = "expectation"


@dataclass(frozen=True)
class Mismatch:
    complaint: str
    is_certain: bool = True
    """False if the patterns could not be applied, and so may well be right. Such a file is never replaced."""

    def summary(self, file: str) -> str:
        """Return the first line of the complaint, about this file of expected output."""
        line = self.complaint.splitlines()[0]
        return file + line.removeprefix(_PATTERNS) if line.startswith(_PATTERNS) else f"{file}: {line}"


Compare = Callable[[str, str, str], Mismatch | None]
"""Takes the stage, the expectation and the output."""


@contextmanager
def comparing(environment: BuildEnvironment, tree: Path) -> Iterator[Compare]:
    """Yield a function that is safe to call from several threads, and remembers its answers."""
    own_tools = ":".join(map(str, environment.toolchain.tool_folders))
    has_filecheck = environment.in_container or shutil.which("FileCheck", path=own_tools)
    if not has_filecheck:
        console.warn(f"{environment.toolchain} has no FileCheck, so a stand-in that knows fewer patterns is used")
    numbers = count()

    with temporary_folder(tree, "filecheck-") as scratch:

        @functools.cache
        def compare(stage: str, expectation: str, output: str) -> Mismatch | None:
            if stage == VALUES_STAGE:
                return compare_values(expectation, output)
            if has_filecheck:
                return _run_filecheck(environment, scratch / str(next(numbers)), expectation, output)
            return _run_stand_in(expectation, output)

        yield compare


def compare_values(expected: str, output: str) -> Mismatch | None:
    return None if _value_lines(expected) == _value_lines(output) else Mismatch("the values differ")


def _value_lines(values: str) -> list[str]:
    """Every line of values ends in a space, which many editors remove, and the last may lack its newline."""
    return [line.rstrip() for line in values.rstrip().splitlines()]


def _run_filecheck(environment: BuildEnvironment, folder: Path, patterns: str, output: str) -> Mismatch | None:
    folder.mkdir()
    (folder / _PATTERNS).write_text(patterns, encoding="utf-8")
    (folder / "output").write_text(output, encoding="utf-8")
    filecheck = environment.command("FileCheck", _PATTERNS, "--input-file=output", "--allow-empty", cwd=folder)
    finished = environment.executor.capture(filecheck, _TIMEOUT_SECONDS)
    if not finished.status:
        return None
    complaint = finished.stderr.strip() or f"FileCheck ended with status {finished.status}"
    return Mismatch(complaint, is_certain=finished.status == _NO_MATCH_STATUS or not patterns.strip())


def _run_stand_in(patterns: str, output: str) -> Mismatch | None:
    """The `filecheck` package knows only a part of FileCheck's language, so none of its mismatches is certain."""
    from filecheck.finput import FInput
    from filecheck.matcher import Matcher
    from filecheck.options import Options
    from filecheck.parser import Parser, pattern_for_opts

    options = Options(match_filename=_PATTERNS, input_file="output")
    checks = Parser(options, io.StringIO(patterns), *pattern_for_opts(options))
    matcher = Matcher(options, FInput("output", output), checks)
    matcher.stderr = complaints = io.StringIO()
    try:
        if not matcher.run():
            return None
    except Exception as error:  # It raises many kinds, for patterns that it does not know.
        return Mismatch(f"filecheck cannot apply these patterns: {error}", is_certain=False)
    without_colours = re.sub(r"\x1b\[[\d;]*m", "", complaints.getvalue())
    return Mismatch(without_colours.strip() or "no match", is_certain=False)
