"""Runs a test's script as lit's own shell does, but one command at a time, so the guest never runs beside the judge."""

import shlex
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from .censor import Censor
from .diagnostics import STDIN_NAME, VERIFY_FLAGS, find_mismatches
from .guest import Ended, Guest
from .places import SCRATCH
from .script import Line, OutputFile, Step, Stream, located, steps_of

_MOST_LOGGED_BYTES = 20_000


class Shell:
    def __init__(self, lines: Sequence[Line], cwd: Path, environment: Mapping[str, str]) -> None:
        self.log: list[str] = []
        self._lines = lines
        self._cwd = cwd
        self._environment = environment
        self._guest = Guest(Censor(str(word) for step in steps_of(lines) for word in step.argv), environment)

    def passes(self) -> bool:
        return all(map(self._run_line, self._lines))

    def _run_line(self, line: Line) -> bool:
        self.log.append(f"# {line.place}\n{line.text}")
        has_succeeded = True
        for operator, steps in line.pipelines:
            if operator == ";" or has_succeeded == (operator == "&&"):
                has_succeeded = self._run_pipeline(steps)
        return has_succeeded

    def _run_pipeline(self, steps: Sequence[Step]) -> bool:
        """As in lit, one failed command fails the pipeline."""
        has_succeeded, piped, is_from_guest = True, b"", False
        for step in steps:
            self.log.append(f"$ {shlex.join(step.words(self._cwd))}")
            try:
                ended = self._run_step(step, piped, is_from_guest)
                piped = self._deliver(step, step.stdout, ended.stdout)
                if step.stderr is not step.stdout:
                    piped += self._deliver(step, step.stderr, ended.stderr)
            except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
                self.log.append(f"# error: {error}")
                return False
            is_from_guest = not step.is_judges
            if not _is_as_expected(step, ended.returncode):
                self.log.append(f"# error: the command ended with status {ended.returncode}")
                has_succeeded = False
        self._deliver(steps[-1], Stream.LOG, piped)
        return has_succeeded

    def _run_step(self, step: Step, piped: bytes, is_from_guest: bool) -> Ended:
        source = located(step.stdin, self._cwd) if step.stdin else None
        stdin = source.read_bytes() if source else piped
        is_merged = step.stderr is step.stdout
        if step.is_judges:
            return self._run_as_judge(step.words(self._cwd), stdin, is_merged)
        shown = self._guest.shown_of(source) if source else stdin if is_from_guest else self._guest.censor.cut(stdin)
        if set(VERIFY_FLAGS).isdisjoint(step.words(self._cwd)):
            return self._guest.run(step, self._cwd, shown, is_merged)
        return self._verify_diagnostics(step, stdin, shown)

    def _run_as_judge(self, words: list[str], stdin: bytes, is_merged: bool) -> Ended:
        if words[0] == "cd":
            self._cwd = located(words[-1], self._cwd)
            return Ended(words, 0 if self._cwd.is_dir() else 1, b"", b"")
        argv = ["sed", "--sandbox", *words[1:]] if words[0] == "sed" else words
        errors = subprocess.STDOUT if is_merged else subprocess.PIPE
        return subprocess.run(
            argv, input=stdin, stdout=subprocess.PIPE, stderr=errors, cwd=self._cwd, env=self._environment, check=False
        )

    def _verify_diagnostics(self, step: Step, stdin: bytes, shown: bytes) -> Ended:
        files = {word: located(word, self._cwd) for word in step.words(self._cwd)[1:]}
        existing = [path for path in step.paths(self._cwd) if path.is_file()]
        inputs = {STDIN_NAME: stdin} | {name: path.read_bytes() for name, path in files.items() if path in existing}
        ended = self._guest.run(step, self._cwd, shown, is_merged=False)
        texts = {name: content.decode(errors="replace") for name, content in inputs.items()}
        mismatches = find_mismatches(texts, ended.returncode, ended.stderr.decode(errors="replace"))
        # These quote the expectations, so they go to the log and down no pipe.
        self.log += mismatches
        return Ended(ended.args, ended.returncode if ended.returncode < 0 else int(bool(mismatches)), ended.stdout, b"")

    def _deliver(self, step: Step, target: Stream | OutputFile, content: bytes) -> bytes:
        """Return what goes down the pipe."""
        if isinstance(target, OutputFile):
            path = located(target.name, self._cwd)
            with path.open("ab" if target.appends else "wb") as file:
                file.write(content)
            if not (step.is_judges or target.appends) and path.is_relative_to(SCRATCH):
                self._guest.claim(path)
        elif target is Stream.LOG and content:
            self.log.append(content[:_MOST_LOGGED_BYTES].decode(errors="replace").rstrip())
        return content if target is Stream.PIPE else b""


def _is_as_expected(step: Step, status: int) -> bool:
    """As with LLVM's `not`, a crash is not the error that a test asks for."""
    if step.expects_crash:
        return (status < 0) == (step.negations % 2 == 0)
    return status >= 0 and (status == 0) == (step.negations % 2 == 0)
