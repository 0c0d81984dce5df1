"""Builds the programs that an exercise's tests call, and runs those tests with lit."""

import re
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.file_locks import locked
from toyforge.base.files import replacing, write_if_changed
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.project.testing.lit import run_lit
from toyforge.project.testing.results import Case, Outcome
from toyforge.tutorial.exercises.catalog import Exercise
from toyforge.tutorial.generator.catalog import Catalog
from toyforge.tutorial.lit_suite import suite_folder
from toyforge.tutorial.project import Toy
from toyforge.tutorial.targets import compiler_target, opt_target

_LINES_SHOWN = 30
_LIT_CONFIG = """\
# The settings of toy/test, with other tests and another toyc.
lit_config.load_config(config, {site!a})
config.name = "exercise"
config.test_source_root = {tests!a}
config.test_exec_root = {folder!a}
config.environment["PATH"] = {programs!a} + ":" + config.environment["PATH"]
config.environment["FILECHECK_OPTS"] = "--dump-input-context=3"
config.suffixes = {suffixes!a}
config.substitutions.append((r"(?<![^ |&;])not(?= +(toyc|toy-opt)( |$))", {llvm_not!a}))
"""
# lit's own `not` takes a crash for the error that a test asks for. LLVM's does not, and is run under this name.
_LLVM_NOT = "not.llvm"


@dataclass(frozen=True)
class Verdict:
    test: Path
    problem: str
    """The command that failed and what it said, or nothing if the test has passed."""


def check_exercise(toy: Toy, exercise: Exercise) -> list[Verdict]:
    if toy.workspace.root != toy.source:
        remedy = "An answer changes toy/ or exercises/, so work in a clone of toyforge."
        raise UsageError("this folder has no sources of Toy to check", remedy)
    catalog = toy.catalog
    targets = _targets_by_program(catalog, exercise)
    with open_environment(toy) as environment:
        built = build(toy, environment, list(targets.values()))
        folder = built.tree / "exercises" / exercise.name
        (folder / "bin").mkdir(parents=True, exist_ok=True)
        with locked(folder, "checking this exercise"):
            programs = {name: built.outputs[target] for name, target in targets.items()}
            _write_suite(folder, exercise, programs, built.tree / suite_folder(catalog, exercise.compiler))
            console.say(f"Running the tests, each for at most {exercise.seconds} s")
            run = run_lit(environment, toy.source, built.tree, [folder], time_limit=exercise.seconds, is_quiet=True)
    return sorted((_verdict_of(case, exercise, toy.source) for case in run.cases), key=lambda each: each.test)


def _targets_by_program(catalog: Catalog, exercise: Exercise) -> dict[str, str]:
    """Return the build target of each program that a RUN: line calls."""
    catalog.choose(exercise.compiler)
    text = "\n".join(path.read_text(encoding="utf-8", errors="replace") for path in exercise.test_files())
    targets = {"toyc": compiler_target(exercise.compiler), "toy-opt": opt_target(catalog, exercise.compiler)}
    called = {name: target for name, target in targets.items() if re.search(rf"RUN:.*\b{name}\b", text)}
    if not called:
        raise ToyforgeError(f"{exercise.tests} holds no test that runs toyc or toy-opt")
    return called


def _write_suite(folder: Path, exercise: Exercise, programs: dict[str, Path], usual_suite: Path) -> None:
    """Make `folder` the place from which lit runs the exercise's tests."""
    for name, program in programs.items():
        with replacing(folder / "bin" / name) as link:
            link.symlink_to(program)
    write_if_changed(folder / "bin" / _LLVM_NOT, b'#!/bin/sh\nexec not "$@"\n')
    (folder / "bin" / _LLVM_NOT).chmod(0o755)
    settings = _LIT_CONFIG.format(
        site=str(usual_suite / "lit.site.cfg.py"),
        tests=str(exercise.tests),
        folder=str(folder),
        suffixes=sorted({path.suffix for path in exercise.test_files()}),
        llvm_not=_LLVM_NOT,
        programs=str(folder / "bin"),
    )
    (folder / "lit.site.cfg.py").write_text(settings, encoding="utf-8")


def _verdict_of(case: Case, exercise: Exercise, root: Path) -> Verdict:
    if not case.file:
        raise ToyforgeError(f"lit could not run the tests in {exercise.tests}", details=case.output)
    if case.outcome is Outcome.PASSED:
        problem = ""
    elif case.reason == "TIMEOUT":
        stopped = f"It was stopped after {exercise.seconds} s. Does your answer loop for ever?"
        problem = "\n".join([*_first_failure(case.output).splitlines()[:1], stopped])
    else:
        problem = _first_failure(case.output) or case.reason
    return Verdict(exercise.tests.relative_to(root) / case.folder / case.name, problem.replace(f"{root}/", ""))


def _first_failure(log: str) -> str:
    """Cut lit's log down to the RUN: line that failed, and to the errors of the first of its commands that did."""
    _, is_found, last_line = log.replace(_LLVM_NOT, "not").rpartition("# RUN: at line ")
    if not is_found:
        return log.strip()
    command = last_line.splitlines()[1]
    steps = last_line.split("# executed command: ")[1:]
    failed = next((step for step in steps if "# error: command failed" in step), "")
    errors = re.findall(r"(?m)^# \| ?(.*)", failed.partition("command stderr")[2])
    if len(errors) > _LINES_SHOWN:
        errors[_LINES_SHOWN:] = [f"... and {len(errors) - _LINES_SHOWN} more lines"]
    return "\n".join([f"$ {command}", *(errors or [_describe_silent_failure(failed)])]).rstrip()


def _describe_silent_failure(step: str) -> str:
    first, _, rest = step.partition(" ")
    if first == "not":
        return f"{rest.split()[0]} should end with an error status here, but it has succeeded or crashed."
    return f"{first or 'The command'} has failed, and has not said why."
