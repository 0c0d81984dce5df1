"""From a user's file to the smallest lit test that fails as it does."""

import os
import re
import shlex
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.file_locks import temporary_folder
from toyforge.base.files import write_if_changed
from toyforge.base.text import decode
from toyforge.explore.source import BYTECODE_MAGIC
from toyforge.project.environment import for_built_programs, for_users_commands, open_environment
from toyforge.project.model import Project
from toyforge.project.trees import OWN_FOLDER
from toyforge.reduce import generic_ir, ir_edits, text_edits
from toyforge.reduce.passes import Passes, from_reproducer
from toyforge.reduce.search import Candidate, Search
from toyforge.reduce.trial import Trial

_SEPARATOR = re.compile(r"(?m)^// -----\s*$")
_OF_LIT = re.compile(r"(?m)^\W*(RUN|XFAIL|REQUIRES|UNSUPPORTED):.*\n?")
_ABOUT_THE_CALL = re.compile(
    r"Unknown command line argument|does not refer to a registered pass|failed to add `"
    r"|for the --?[\w-]+ option|Can't add pass|unable to schedule pass|pass pipeline"
)


@dataclass(frozen=True)
class Request:
    file: Path
    output: Path
    pipeline: str | None
    words: Sequence[str]
    command: str | None


def reduce_file(project: Project, request: Request) -> None:
    """Write the result. From the first success on, the output always has the best so far."""
    content, here = request.file.read_bytes(), Path.cwd()
    is_bytecode = content.startswith(BYTECODE_MAGIC)
    text, own_pipeline, own_flags = from_reproducer(
        "" if is_bytecode else decode(content, request.file, "surrogateescape")
    )
    passes = Passes.of(request.pipeline, request.words)
    if own_pipeline and not passes.pipeline:
        passes = Passes.of(own_pipeline, [*own_flags, *request.words])
    is_ir = is_bytecode or request.file.suffix.lower() == ".mlir"

    with open_environment(project, [here]) as opened:
        if is_ir and not any(re.match(r"--?emit(=|$)", word) for word in passes.flags):
            tool = project.build_opt_tool(opened, request.file, passes.words)
        else:
            tool = project.build_driver(opened)
        environment = for_users_commands(for_built_programs(project, opened))
        with temporary_folder(project.tree(opened) / OWN_FOLDER, "scratch-") as scratch:
            programs = [tool.path, *project.programs(project.tree(opened)).values()]
            trial = Trial(
                environment, tool, programs, request.command, scratch, ".mlir" if is_ir else request.file.suffix, here
            )
            text = (trial.printed(content, passes) or "") if is_bytecode else _OF_LIT.sub("", text)
            original = _first_failing(trial, Candidate(text, passes), request)
            _Reduction(trial, project.names_of(tool.path.name).in_tests, request.output).run(original, is_ir)


def _first_failing(trial: Trial, whole: Candidate, request: Request) -> Candidate:
    """A test for -split-input-file holds several programs, of which one that crashes is the likeliest to be meant."""
    candidates = [replace(whole, text=each) for each in _SEPARATOR.split(whole.text)]
    crashing = (
        each for each in candidates if trial.begin(each) and (not trial.failure or trial.failure.kind != "error")
    )
    found = next(crashing, None) if len(candidates) > 1 else None
    if not (found := found or next(filter(trial.begin, candidates), None)):
        raise trial.refusal(whole, request.file.name)
    if trial.failure and _ABOUT_THE_CALL.search(trial.failure.key):
        raise UsageError(
            f"{trial.tool.path.name} cannot run these passes", details=trial.run(found.text, found.passes.words).stderr
        )
    if not trial.is_interesting(found):
        raise UsageError(
            "the failure is not the same in every run",
            "Add `-- --mlir-disable-threading`, or use --sanitize or --interesting.",
        )
    console.say(f"Keeping {trial.failure}" if trial.failure else "Keeping what makes the command succeed")
    return found


@dataclass
class _Reduction:
    trial: Trial
    tool_name: str
    output: Path

    def run(self, original: Candidate, is_ir: bool) -> None:
        trial = self.trial
        start = (self._as_generic(original) if is_ir else None) or original
        trial.is_generic = start is not original
        with console.progress("Reducing") as meter:

            def on_progress(best: Candidate, tries: int) -> None:
                self._write(best)
                meter.update(
                    len(start.text) - len(best.text), len(start.text), f"{_lines(best.text)} lines after {tries} tries"
                )

            search = Search(
                start,
                ir_edits if trial.is_generic else text_edits,
                trial.is_interesting,
                trial.environment.jobs,
                on_progress,
            )
            self._write(start)
            try:
                self._shrink(search)
            except (KeyboardInterrupt, SystemExit):
                console.say(f"Stopped. The best so far is in {os.path.relpath(self.output)}")
                raise
        readable = next(filter(self._holds_as_a_test, self._readable_forms(search.best)), search.best)
        self._write(readable)
        console.say(f"From {_lines(original.text)} lines to {_lines(readable.text)}, in {search.tries} tries", "green")

    def _as_generic(self, original: Candidate) -> Candidate | None:
        """Return None if the failure needs the text as it is, as one in a parser does."""
        with suppress(generic_ir.NotGeneric):
            text = generic_ir.write(generic_ir.parse(self.trial.generic(original.text, original.passes) or ""))
            self.trial.is_generic = True
            if self.trial.is_interesting(candidate := replace(original, text=text)):
                return candidate
        return None

    def _shrink(self, search: Search) -> None:
        # A command that is not given the pipeline would let all of it go.
        has_a_say = not self.trial.command or "$2" in self.trial.command
        earlier = None
        while search.best != earlier:
            earlier = search.best
            if has_a_say:
                search.shrink_passes()
            search.shrink_text()
            if has_a_say and self.trial.is_generic:
                search.try_all(self._further_on(search.best))

    def _further_on(self, best: Candidate) -> Iterator[Candidate]:
        for first, rest in best.passes.splits():
            with suppress(generic_ir.NotGeneric):
                yield Candidate(generic_ir.write(generic_ir.parse(self.trial.after(best.text, first) or "")), rest)

    def _readable_forms(self, best: Candidate) -> Iterator[Candidate]:
        """The tool prints a module around all, which it also adds by itself."""
        if self.trial.is_generic:
            for text in filter(None, (self.trial.printed(best.text, best.passes), best.text)):
                module = r'(?ms)^(?:module \{|"builtin\.module"\(\) \(\{)\n(.*?)^\}(?:\) : \(\) -> \(\))?\n'
                yield replace(best, text=re.sub(module, lambda found: textwrap.dedent(found[1]), text, count=1))
                yield replace(best, text=text)

    def _holds_as_a_test(self, candidate: Candidate) -> bool:
        return self.trial.is_interesting(replace(candidate, text=self._as_test(candidate)))

    def _as_test(self, candidate: Candidate) -> str:
        lead = {".mlir": "//", ".ll": ";"}.get(self.trial.suffix.lower(), "#")
        words = [word.replace("%", "%%") for word in (*self.trial.tool.flags, *candidate.passes.words)]
        command = f"{self.tool_name} %s {shlex.join(words)}".rstrip()
        # Once the fault is fixed, `test --update` writes the checks.
        return f"{lead} RUN: {command} | FileCheck %s\n\n{candidate.text.strip()}\n"

    def _write(self, candidate: Candidate) -> None:
        write_if_changed(self.output, os.fsencode(self._as_test(candidate)))


def _lines(text: str) -> int:
    return len(text.strip().splitlines())
