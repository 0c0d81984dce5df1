"""Runs the cases, and judges them."""

import difflib
import os
import shlex
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.check_lines.directives import Unmendable
from toyforge.process.command import Finished
from toyforge.project.build import build
from toyforge.project.driver import compiler_argv
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.testing import results
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.tutorial.examples import expected, patterns
from toyforge.tutorial.examples.cases import VALUES_STAGE, Case
from toyforge.tutorial.examples.comparison import Compare, Mismatch, comparing
from toyforge.tutorial.targets import compiler_target

_TIMEOUT_SECONDS = 120


@dataclass(frozen=True)
class Run:
    case: Case
    finished: Finished
    seconds: float


Verdicts = dict[Case, results.Case]


def check_examples(project: Project, cases: Sequence[Case], updated_chapters: Sequence[int] = ()) -> Verdicts:
    """Build the chapters that have a case, and judge each case.

    With `updated_chapters`, which are all that there are, first rewrite the expectations that fail.
    """
    with open_environment(project) as environment:
        built = build(
            project, environment, [compiler_target(each) for each in sorted({case.chapter for case in cases})]
        )
        runs = _run_all(environment, built.outputs, cases)
        with comparing(environment, built.tree) as compare, ThreadPoolExecutor(environment.jobs) as pool:
            for path in _update(runs, updated_chapters, compare) if updated_chapters else ():
                console.say(f"{'Wrote' if path.exists() else 'Removed'} {os.path.relpath(path)}")
            problems = list(pool.map(lambda run: _judge(run, compare), runs))
    return {run.case: _verdict(run, problem, project) for run, problem in zip(runs, problems, strict=True)}


def as_run(verdicts: Verdicts) -> results.TestRun:
    return results.TestRun(list(verdicts.values()), is_silent=True)


def _verdict(run: Run, problem: str, project: Project) -> results.Case:
    return results.Case(
        suite="examples",
        folder=run.case.example.stem,
        name=run.case.name,
        outcome=results.Outcome.FAILED if problem else results.Outcome.PASSED,
        reason=problem.partition("\n")[0],
        output=problem,
        seconds=run.seconds,
        repeat=_repeat(run.case, project),
    )


def _run_all(environment: BuildEnvironment, compilers: Mapping[str, Path], cases: Sequence[Case]) -> list[Run]:
    def run(case: Case) -> Run:
        started = time.monotonic()
        argv = compiler_argv(compilers[compiler_target(case.chapter)], case.flags, case.example.name)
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
        return f"{mismatch.summary(name)}\nMend the file or delete it: --update leaves it as it is."
    actual = _updated(case.stage, expectation, finished.stdout, compare) or expectation
    diff = difflib.unified_diff(expectation.splitlines(), actual.splitlines(), name, "this run", lineterm="")
    return "\n".join([mismatch.summary(name), *diff])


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
                    if holds:
                        texts[chapter] = texts[chapter - 1]
                    elif updated := _updated(case.stage, texts.get(chapter, ""), output, compare):
                        texts[chapter] = updated
        changed += expected.store(case, texts)
    return changed


def _updated(stage: str, expectation: str, output: str, compare: Compare) -> str | None:
    """Return what holds in its place, or None if that would take dropping a CHECK-NOT."""
    with suppress(Unmendable):
        if (text := patterns.mended_expectation(stage, expectation, output)) and not compare(stage, text, output):
            return text
    return None if "CHECK-NOT" in expectation else patterns.expectation_from(stage, output)


def _repeat(case: Case, project: Project) -> str:
    words = ["run", os.path.relpath(case.example), "--chapter", str(case.chapter), "--emit", case.stage]
    words += ["--opt"] if case.optimize else []
    return f"{console.program_name()} {shlex.join([*words, *project.options_to_repeat()])}"
