"""Builds a project and runs its own tests: its `check` targets, or ctest."""

import re
import shlex
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.locks import locked, temporary_folder
from toyforge.execution.command import Command
from toyforge.project import junit
from toyforge.project.build import build
from toyforge.project.cmake_project import CMakeProject
from toyforge.project.environment import open_environment
from toyforge.toolchain.environment import BuildEnvironment

_LIT_CONFIG = re.compile(r"lit(\.site)?\.cfg(\.py)?(\.in)?")


@dataclass(frozen=True)
class Selection:
    paths: Sequence[Path] = ()
    """Lit tests, or folders of them, among the sources."""
    pattern: str | None = None
    """A regular expression for the tests' names."""
    words: Sequence[str] = ()
    """More arguments for lit or ctest."""


@dataclass(frozen=True)
class TestRun:
    has_passed: bool
    report: ElementTree.Element

    @property
    def tally(self) -> junit.Tally:
        return junit.tally(self.report)


def run_tests(project: CMakeProject, selection: Selection, debug: bool = False, keep_going: bool = False) -> TestRun:
    """The runner's own output goes to the user as it comes. `keep_going` is for the build."""
    lit_filter = _lit_filter(project, selection)
    with open_environment(project.workspace) as environment:
        tree = build(replace(project, with_tests=True), environment, (), debug, keep_going).tree
        targets = project.test_targets(tree)
        with locked(tree, "building here"), temporary_folder(tree, "reports-") as reports:
            if targets:
                runner = environment.command("ninja", "-k", "0", *targets, cwd=tree)
            else:
                runner = _ctest(project, environment, tree, reports, selection)
            runner = replace(runner, env={**runner.env, **_lit_variables(environment, reports, lit_filter, selection)})
            sys.stdout.flush()
            has_passed = environment.executor.attach(runner) == 0
            has_reports = any(reports.glob("[!.]*"))
            report = junit.merge(_suites(reports))
    if not has_reports or not (has_passed or junit.tally(report).failed):
        report.extend(junit.merge([_as_one_case(targets, has_passed)]))
    is_narrowed = selection.paths or selection.pattern
    if not has_reports and has_passed and (is_narrowed or selection.words):
        console.warn(f"{' '.join(targets)} does not run lit, so it ran as it always does")
    elif has_passed and not len(report):
        raise UsageError("no test was selected" if is_narrowed else "the project's test suite has no tests")
    if not has_passed and " " in f"{tree}{environment.overlay}":
        console.warn("the path of the project or of the cache has a space, and most lit suites cannot take one")
    return TestRun(has_passed, report)


def _ctest(
    project: CMakeProject, environment: BuildEnvironment, tree: Path, reports: Path, selection: Selection
) -> Command:
    if not any(b"add_test" in path.read_bytes() for path in tree.glob("**/CTestTestfile.cmake")):
        remedy = f"Name the target that runs them under `project: test_target:` in {project.workspace.settings_file}."
        raise ToyforgeError("the project builds, and has neither a `check` target nor tests for ctest", remedy)
    options = [
        "--output-on-failure",
        "--parallel",
        str(project.workspace.jobs),
        "--output-junit",
        f"{reports}/ctest.xml",
    ]
    # Where ctest only starts lit, the selection is meant for lit's tests.
    if not any(_LIT_CONFIG.fullmatch(path.name) for path in project.watched_files()):
        options += ["--tests-regex", selection.pattern] if selection.pattern else []
        options += selection.words
    return environment.command("ctest", "--test-dir", tree, *options)


def _lit_variables(
    environment: BuildEnvironment, reports: Path, lit_filter: str, selection: Selection
) -> dict[str, str]:
    """Return what steers lit, however the project's own target starts it."""
    options = ["--verbose", f"--workers={environment.workspace.jobs}", f"--xunit-xml-output={reports}/lit.xml"]
    options += [f"--filter={lit_filter}", "--allow-empty-runs"] if lit_filter else []
    return {
        "LIT_OPTS": shlex.join([*options, *selection.words]),
        "TOY_LIT_REPORTS": str(reports),
        "PYTHONPATH": str(environment.overlay / "python"),
    }


def _lit_filter(project: CMakeProject, selection: Selection) -> str:
    """Return a pattern for lit's names, which read `SUITE :: path/in/suite.mlir`."""
    conditions = []
    if selection.pattern:
        try:
            re.compile(selection.pattern)
        except re.error as error:
            raise UsageError(f"--select takes a regular expression, and this is none: {error}") from None
        conditions.append(f"(?=.*(?:{selection.pattern}))")
    if selection.paths:
        conditions.append(f"(?=.* :: (?-i:{'|'.join(_name_pattern(project, path) for path in selection.paths)}))")
    return "^" + "".join(conditions) if conditions else ""


def _name_pattern(project: CMakeProject, path: Path) -> str:
    if not path.exists():
        raise UsageError(f"there is no test {path}")
    for suite in (path, *path.parents):
        if suite.is_relative_to(project.workspace.root) and any(
            _LIT_CONFIG.fullmatch(each.name) for each in suite.glob("lit.*")
        ):
            return "" if suite == path else re.escape(str(path.relative_to(suite))) + "(?:/|$)"
    raise UsageError(f"{path} is in none of the project's lit suites", "No folder above it has a lit.cfg.py.")


def _suites(reports: Path) -> Iterator[tuple[str, list[ElementTree.Element]]]:
    """Yield the test cases that ran. Lit also lists those that were not selected, and ctest lists a run of lit."""
    has_lit = any(reports.glob("lit*.xml"))

    def counts(case: ElementTree.Element) -> bool:
        reason = next((each.get("message", "") for each in case.iter("skipped")), "")
        return not ("not selected" in reason or (has_lit and "Testing Time" in case.findtext("system-out", "")))

    for path in sorted(reports.glob("*.xml")):
        for suite in ElementTree.parse(path).iter("testsuite"):
            yield suite.get("name", path.stem), list(filter(counts, suite.iter("testcase")))


def _as_one_case(targets: Sequence[str], has_passed: bool) -> tuple[str, list[ElementTree.Element]]:
    """Stand in for the report of a runner that wrote none, or that failed outside of any test."""
    case = ElementTree.Element("testcase", classname="targets", name=" ".join(targets) or "ctest")
    if not has_passed:
        ElementTree.SubElement(case, "failure", message="it ended with an error")
    return "targets", [case]
