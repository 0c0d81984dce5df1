"""Runs the cases, and judges them."""

import difflib
import os
import shlex
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.process.command import Finished
from toyforge.project.driver import compiler_argv
from toyforge.project.environment import open_environment
from toyforge.project.testing import results
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.tutorial.examples import expected, matching
from toyforge.tutorial.examples.cases import VALUES_STAGE, Case, examples_folder, find_cases
from toyforge.tutorial.examples.filecheck import Compare, Mismatch, comparing, naming
from toyforge.tutorial.generator.catalog import load_catalog
from toyforge.tutorial.project import Built, Toy, build_chapters

_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Run:
    case: Case
    finished: Finished
    seconds: float


@dataclass(frozen=True)
class Verdict:
    case: Case
    seconds: float
    problem: str
    """Empty if the case passed."""
    repeat: str
    """The command that shows the output again."""


def check_examples(
    workspace: Workspace, chapters: Sequence[int], update: bool = False, names: Sequence[str] = ()
) -> list[Verdict]:
    """Check the named examples, or all. Only the chapters that have a case are built."""
    folder = examples_folder(workspace)
    if update and not folder.is_relative_to(workspace.root):
        raise UsageError("the examples of an installed toyforge cannot be updated", "Put your own in ./examples/.")
    catalog = load_catalog(workspace.toy)
    cases = find_cases(folder, catalog, chapters, names)
    with open_environment(workspace) as environment:
        built = build_chapters(Toy(workspace), environment, sorted({case.chapter for case in cases}))
        runs = _run_all(environment, built, cases)
        with comparing(environment, built.tree) as compare, ThreadPoolExecutor(workspace.jobs) as pool:
            if update:
                for path in _update(runs, sorted(catalog.chapters), compare):
                    console.say(f"{'Wrote' if path.exists() else 'Removed'} {os.path.relpath(path)}")
            problems = list(pool.map(lambda run: _judge(run, compare), runs))
    return [
        Verdict(run.case, run.seconds, problem, _repeat(workspace, run.case))
        for run, problem in zip(runs, problems, strict=True)
    ]


def as_run(verdicts: Sequence[Verdict]) -> results.TestRun:
    def as_case(verdict: Verdict) -> results.Case:
        return results.Case(
            suite="examples",
            folder=verdict.case.example.stem,
            name=verdict.case.name,
            outcome=results.Outcome.FAILED if verdict.problem else results.Outcome.PASSED,
            reason=verdict.problem.partition("\n")[0],
            output=f"{verdict.problem}\nRepeat with: {verdict.repeat}",
            seconds=verdict.seconds,
        )

    return results.TestRun(list(map(as_case, verdicts)))


def _run_all(environment: BuildEnvironment, built: Built, cases: Sequence[Case]) -> list[Run]:
    def run(case: Case) -> Run:
        started = time.monotonic()
        argv = compiler_argv(built.compiler(case.chapter), case.flags, case.example.name)
        finished = environment.executor.capture(environment.command(*argv, cwd=case.example.parent), _TIMEOUT_SECONDS)
        return Run(case, finished, time.monotonic() - started)

    pool = ThreadPoolExecutor(environment.jobs)
    runs = []
    try:
        with console.progress("Checking examples") as meter:
            for each in pool.map(run, cases):
                runs.append(each)
                meter.update(len(runs), len(cases))
    finally:
        pool.shutdown(cancel_futures=True)
    return runs


def _judge(run: Run, compare: Compare) -> str:
    case, finished = run.case, run.finished
    if finished.timed_out:
        return f"no result after {_TIMEOUT_SECONDS} s"
    if finished.status:
        return f"exit status {finished.status}\n{finished.stderr}".strip()
    if not (path := expected.file_in_force(case, case.chapter)):
        missing = os.path.relpath(expected.path_for(case, case.chapter))
        return f"there is no expected output; `{console.program_name()} test-examples --update` writes {missing}"
    name, expectation = os.path.relpath(path), expected.read(path)
    if not (mismatch := compare(case.stage, expectation, finished.stdout)):
        return ""
    if not mismatch.is_certain:
        return f"{naming(mismatch, name)}\nMend the file or delete it: --update leaves it as it is."
    actual = matching.expectation_from(case.stage, finished.stdout)
    diff = difflib.unified_diff(expectation.splitlines(), actual.splitlines(), name, "this run", lineterm="")
    return "\n".join([naming(mismatch, name), *diff])


def _update(runs: Sequence[Run], all_chapters: Sequence[int], compare: Compare) -> list[Path]:
    """Replace the expectations that fail. Those that hold stay, hand-written patterns and all."""
    groups: dict[Path, dict[int, Run]] = {}
    for run in runs:
        if run.finished.status == 0 and not (run.case.stage == VALUES_STAGE and run.case.optimize):
            groups.setdefault(expected.path_for(run.case, "N"), {})[run.case.chapter] = run
    changed = []
    for by_chapter in groups.values():
        case = next(iter(by_chapter.values())).case
        texts: dict[int, str] = {}
        for chapter in all_chapters:
            if path := expected.file_in_force(case, chapter):
                texts[chapter] = expected.read(path)
            if chapter in by_chapter:
                output = by_chapter[chapter].finished.stdout
                mismatch = compare(case.stage, texts[chapter], output) if chapter in texts else Mismatch("none")
                if mismatch and mismatch.is_certain:
                    earlier = texts.get(chapter - 1)
                    holds = earlier is not None and not compare(case.stage, earlier, output)
                    texts[chapter] = texts[chapter - 1] if holds else matching.expectation_from(case.stage, output)
        changed += expected.store(case, texts)
    return changed


def _repeat(workspace: Workspace, case: Case) -> str:
    settings = workspace.settings
    words = ["run", os.path.relpath(case.example), "--chapter", str(case.chapter), "--emit", case.stage]
    words += ["--opt"] if case.optimize else []
    words += ["--container"] if settings.container else []
    words += ["--toolchain", settings.toolchain] if settings.toolchain else []
    return f"{console.program_name()} {shlex.join(words)}"
