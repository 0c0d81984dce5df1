"""Runs the tool, or the user's command, on one candidate."""

import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.process.command import Finished
from toyforge.project.driver import Driver, compiler_argv
from toyforge.project.run import with_programs_on_path
from toyforge.reduce.failure import FAST_CRASHES, Failure, failure_of
from toyforge.reduce.passes import Passes
from toyforge.reduce.search import Candidate
from toyforge.toolchain.environment import BuildEnvironment

_SECONDS_FOR_THE_FIRST = 600
_LEAST_SECONDS = 2
_SLOWDOWN_ALLOWED = 5
_GENERIC = ("--mlir-print-op-generic", "--mlir-print-local-scope")
_UNVERIFIED = ("--mlir-very-unsafe-disable-verifier-on-parsing", "--verify-each=false")


@dataclass
class Trial:
    environment: BuildEnvironment
    tool: Driver
    programs: Sequence[Path]
    command: str | None
    """The user's, which decides in place of the tool's own failure."""
    scratch: Path
    suffix: str
    folder: Path
    """Where commands run, so that the paths in their options hold."""
    failure: Failure | None = None
    is_generic: bool = False
    _must_be_valid: bool = False
    """A pass that makes invalid IR must not be mistaken for an input that is invalid in the same way."""
    _seconds: float = _SECONDS_FOR_THE_FIRST
    _numbers: Iterator[int] = field(default_factory=count)

    def begin(self, original: Candidate) -> bool:
        """Learn how the original fails, and how long that takes. Return whether it does."""
        started = time.monotonic()
        if self.command:
            fails = self.is_interesting(original)
        else:
            fails = bool(failure := failure_of(self.run(original.text, original.passes.words)))
            self.failure = failure
        if fails:
            self._seconds = max(_LEAST_SECONDS, _SLOWDOWN_ALLOWED * (time.monotonic() - started))
            self._must_be_valid = self._is_valid(original)
        return fails

    def is_interesting(self, candidate: Candidate) -> bool:
        if not self.command:
            fails_alike = failure_of(self.run(candidate.text, candidate.passes.words)) == self.failure
            return fails_alike and (not self._must_be_valid or self._is_valid(candidate))
        # The command gets only valid IR, in the form that people write.
        text = self.printed(candidate.text, candidate.passes) if self.is_generic else candidate.text
        if text is None:
            return False
        line = (
            self.command.replace("{}", '"$1"') if re.search(r"\{\}|\$\{?[1@]", self.command) else f'{self.command} "$1"'
        )
        with self._file_of(text) as file:
            argv = with_programs_on_path(
                self.programs, ["/bin/sh", "-c", line, "toyforge", file, candidate.passes.text]
            )
            return not self._capture(argv).status

    def run(self, text: str | bytes, words: Sequence[str]) -> Finished:
        with self._file_of(text) as file:
            flags = [*self.tool.flags, *words]
            return self._capture(
                compiler_argv(self.tool.path, flags, str(file)) if self.tool.stages else [self.tool.path, *flags, file]
            )

    def printed(self, text: str | bytes, passes: Passes, *more: str) -> str | None:
        """Return the IR as the tool prints it without running a pass, or None if it cannot."""
        finished = self.run(text, [*(["-emit=mlir"] if self.tool.stages else []), *passes.reading_flags, *more])
        return None if finished.status else finished.stdout

    def generic(self, text: str | bytes, passes: Passes) -> str | None:
        """The failure may be that the IR does not verify."""
        return self.printed(text, passes, *_GENERIC) or self.printed(text, passes, *_GENERIC, *_UNVERIFIED)

    def after(self, text: str, passes: Passes) -> str | None:
        finished = self.run(text, [*passes.words, *_GENERIC])
        return None if finished.status else finished.stdout

    def refusal(self, original: Candidate, name: str) -> UsageError:
        if self.command:
            return UsageError(
                f"`{self.command}` does not succeed on {name}", "It must, for as long as the file is of interest."
            )
        finished = self.run(original.text, original.passes.words)
        remedy = "Name the passes with --pipeline or after `--`, or say with --interesting what to look for."
        outcome = "does not end" if finished.timed_out else "reports neither a crash nor an error"
        return UsageError(f"{self.tool.path.name} {outcome} on {name}", remedy, finished.stderr)

    def _is_valid(self, candidate: Candidate) -> bool:
        return self.printed(candidate.text, candidate.passes) is not None

    def _capture(self, argv: Sequence[str | Path]) -> Finished:
        environment = self.environment.with_variables(FAST_CRASHES)
        return environment.executor.capture(environment.command(*argv, cwd=self.folder), self._seconds)

    @contextmanager
    def _file_of(self, text: str | bytes) -> Iterator[Path]:
        file = self.scratch / f"{next(self._numbers)}{self.suffix}"
        file.write_bytes(os.fsencode(text))
        try:
            yield file
        finally:
            file.unlink(missing_ok=True)
