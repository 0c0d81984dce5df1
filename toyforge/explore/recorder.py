"""Runs a tool on the user's file, and gathers the steps and messages of a trace."""

import shlex
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from toyforge.explore.listing import Listing
from toyforge.explore.location_inference import with_inferred_origins
from toyforge.explore.locations import mlir_listing
from toyforge.explore.messages import Message, read_messages
from toyforge.explore.pass_dumps import PassDumps, PassRun
from toyforge.explore.source import Source
from toyforge.explore.trace import PassTrace, Step
from toyforge.process.command import Finished
from toyforge.project.driver import compiler_argv, input_file
from toyforge.toolchain.environment import BuildEnvironment

_SECONDS_PER_CALL = 120


class Stopped(Exception):
    """The tool refused the program. The recorder has the reason."""


@dataclass
class Recorder:
    environment: BuildEnvironment
    tool: Path
    source: Source
    steps: list[Step] = field(default_factory=list)
    messages: list[Message] = field(default_factory=list)
    _latest_module: str = ""
    _latest_listing: Listing = ()

    def call(self, *flags: str) -> Finished:
        # It runs in the user's folder, where the paths in a pass's options start.
        name, folder = input_file(str(self.source.path), self.environment.mounted_root)
        command = self.environment.command(*compiler_argv(self.tool, flags, name), cwd=folder)
        return self.environment.executor.capture(command, timeout=_SECONDS_PER_CALL)

    def listing_of(self, module: str) -> Listing:
        """Modules must come in the order in which they were made, since each takes origins from the one before."""
        if module != self._latest_module:
            listing = with_inferred_origins(mlir_listing(module, str(self.source.path)), self._latest_listing)
            self._latest_module, self._latest_listing = module, listing
        return self._latest_listing

    def output_of(self, title: str, *flags: str) -> str:
        """Return the text for the next step, or record that step as failed and stop."""
        finished = self.call(*flags)
        self._add_new_messages(finished.stderr, len(self.steps))
        if finished.status:
            self.steps.append(Step(title, (), has_failed=True))
            raise self._stop(finished)
        return finished.stdout

    def add_passes(self, finished: Finished, dumps: PassDumps) -> None:
        """Record the passes of one call, and stop if it failed."""
        for run in dumps.runs:
            self._add_run(run, inside=None)
        self._add_new_messages(dumps.said, None)
        if finished.status:
            raise self._stop(finished)

    def trace(self, flags: Sequence[str]) -> PassTrace:
        totals, seen = Counter(step.title for step in self.steps), Counter[str]()
        steps = []
        for step in self.steps:
            seen[step.title] += 1
            steps.append(replace(step, title=f"{step.title} #{seen[step.title]}") if totals[step.title] > 1 else step)
        error = "\n".join(message.text for message in self.messages if message.severity == "error")
        command = shlex.join([self.tool.name, *flags])
        return PassTrace(self.source.file.name, self.source.listing, tuple(steps), error, tuple(self.messages), command)

    def _add_run(self, run: PassRun, inside: int | None) -> None:
        index = len(self.steps)
        before = self.listing_of(run.before)
        self.steps.append(Step(run.name, before, before, run.symbols, inside, run.has_failed))
        self.messages += self._read(run.said, index)
        for inner in run.inner:
            self._add_run(inner, inside=index)
        self.steps[index] = replace(self.steps[index], listing=self.listing_of(run.after))

    def _add_new_messages(self, written: str, step: int | None) -> None:
        """Each call starts from the file again, and repeats what the earlier ones said."""
        said = {line.strip() for message in self.messages for line in message.text.split("\n")} | {""}
        for message in self._read(written, step):
            if not said.issuperset(map(str.strip, message.text.split("\n"))):
                self.messages.append(message)

    def _read(self, written: str, step: int | None) -> list[Message]:
        name = self.source.file.name
        return read_messages(written.replace(str(self.source.path), name), name, step)

    def _stop(self, finished: Finished) -> Stopped:
        """See to it that a failure has an error, even if the tool crashed or gave none."""
        if not any(message.severity == "error" for message in self.messages):
            ending = f"ran past {_SECONDS_PER_CALL} s" if finished.timed_out else f"ended with status {finished.status}"
            step = len(self.steps) - 1 if self.steps[-1].has_failed else None
            self.messages.append(Message("error", f"error: {self.tool.name} {ending}", step=step))
        return Stopped()
