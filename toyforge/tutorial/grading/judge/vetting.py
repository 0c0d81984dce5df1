"""Refuses a test that would run a submission's work as the judge, or hand it what it is compared with."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from .diagnostics import VERIFY_FLAGS
from .places import TESTS
from .script import Line, OutputFile, Step, UnsafeTestError, is_runnable_by_guest, located

_COPYING_TOOLS = ("cp", "mv", "split-file")
_PATTERN_FILE_OPTION = re.compile(r"-[A-Za-z]*f.*|--file(=.*)?")


def vet(lines: Sequence[Line], cwd: Path) -> None:
    flow = _Flow()
    for line in lines:
        try:
            for _, steps in line.pipelines:
                piped: set[Path] = set()
                for step in steps:
                    _vet_command(step, cwd)
                    piped = flow.follow(step, cwd, piped)
                    if step.program == "cd":
                        cwd = located(step.words(cwd)[-1], cwd)
        except UnsafeTestError as error:
            raise UnsafeTestError(f"{line.place}: {error}") from None


def _vet_command(step: Step, cwd: Path) -> None:
    if step.is_judges:
        if step.variables:
            raise UnsafeTestError(f"`env` could make {step.program} load what a submission made")
        return
    if not is_runnable_by_guest(step.program, cwd):
        raise UnsafeTestError(f"`{step.program}` is not among the commands that a hidden test may use")
    for flag, _, value in (word.partition("=") for word in step.words(cwd)):
        if flag in VERIFY_FLAGS and value:
            raise UnsafeTestError(f"{flag} is judged only in its plain form, without `={value}`")
        if flag in VERIFY_FLAGS and step.output(cwd):
            raise UnsafeTestError(f"{flag} is judged only with `> FILE` in place of `-o FILE`")
    for path in step.paths(cwd):
        if path.is_relative_to(TESTS) and path.is_dir():
            raise UnsafeTestError(f"{step.program} is given a whole folder of the tests; name the files that it needs")


class _Flow:
    """Follows the teacher's text through pipes and scratch files.

    An origin is a file of the tests. For a part that split-file cuts from one, it is FILE/PART.
    """

    def __init__(self) -> None:
        self._scratch_origins: dict[Path, set[Path]] = {}
        self._given: set[Path] = set()
        self._compared: set[Path] = set()

    def follow(self, step: Step, cwd: Path, piped: set[Path]) -> set[Path]:
        """Take the origins of what is piped to a step, and return those of what it pipes on."""
        paths = step.paths(cwd)
        read = self._origins(paths) | (self._origins([located(step.stdin, cwd)]) if step.stdin else piped)
        if not step.is_judges:
            self._given |= read
            read = set()
        elif _compares(step, cwd):
            self._compared |= read
        elif step.program == "split-file" and not read:
            raise UnsafeTestError("split-file would let a submission choose the names of the judge's files")
        elif step.program in _COPYING_TOOLS:
            self._scratch_origins.setdefault(paths[-1], set()).update(read)
        if isinstance(step.stdout, OutputFile):
            self._scratch_origins.setdefault(located(step.stdout.name, cwd), set()).update(read)
        self._require_apart()
        return read

    def _origins(self, paths: Iterable[Path]) -> set[Path]:
        found = set()
        for path in paths:
            if path.is_relative_to(TESTS) and path.exists():
                found.add(path)
            for made, origins in self._scratch_origins.items():
                if path.is_relative_to(made):
                    found |= {origin / path.relative_to(made) for origin in origins}
        return found

    def _require_apart(self) -> None:
        for given in sorted(self._given):
            if any(given.is_relative_to(each) or each.is_relative_to(given) for each in self._compared):
                name = given.relative_to(TESTS)
                raise UnsafeTestError(f"{name} is a submitted program's input, and also what output is compared with")


def _compares(step: Step, cwd: Path) -> bool:
    reads_patterns = step.program == "grep" and any(map(_PATTERN_FILE_OPTION.fullmatch, step.words(cwd)))
    return reads_patterns or step.program in ("cmp", "diff")
