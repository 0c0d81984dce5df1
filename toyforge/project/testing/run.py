"""Builds a project, and runs each of its tests once."""

from collections.abc import Callable, Sequence
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.process.cmake import read_configuration
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.ninja_graph import files_behind
from toyforge.project.targets import Target, read_folders, read_targets
from toyforge.project.testing.command_kinds import Kind, Reader
from toyforge.project.testing.ctest import Ctest
from toyforge.project.testing.custom_targets import run_check
from toyforge.project.testing.gtest import Gtest, holds_tests
from toyforge.project.testing.lit import Lit
from toyforge.project.testing.nested import Runners
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.runner import Session
from toyforge.project.testing.selection import Selection
from toyforge.project.testing.suites import find_suites
from toyforge.project.testing.target_plan import Plan, Planner
from toyforge.project.trees import OWN_FOLDER

_TARGET_SETTING = "the setting test_target"


def run_tests(project: Project, selection: Selection, test_target: str | None, keep_going: bool) -> TestRun:
    """The runners' own output goes to the user as it comes. `keep_going` is for the build."""
    with open_environment(project) as environment:
        built = build(project, environment, project.targets(), keep_going)
        tree = built.tree

        def build_more(outputs: Sequence[str]) -> None:
            if outputs:
                build(project, environment, outputs, keep_going)

        reader = _reader(project.workspace.root, tree, test_target, build_more)
        with temporary_folder(tree / OWN_FOLDER, "reports-") as scratch:
            session = Session(environment.with_variables(built.variables), project.source, selection, scratch)
            with locked(tree, "building here"):
                tests = _Tests(project, test_target, session, reader)
                needs = tests.needs()
            build_more(needs)
            with locked(tree, "building here"):
                tests.run(has_built_more=bool(needs))
    run = session.result()
    if run.failures and " " in f"{tree}{environment.overlay}":
        console.warn("the path of the project or of the cache has a space, and most lit suites cannot take one")
    return run


def _reader(root: Path, tree: Path, test_target: str | None, build_more: Callable[[Sequence[str]], None]) -> Reader:
    """Only a built program shows whether it has gtest's tests. Those of fetched packages are not the project's."""
    targets = read_targets(tree)
    linked = [each for each in targets.values() if each.links_gtest and not each.is_fetched]
    if not test_target:
        default = files_behind(tree, ["all"]) if linked else set()
        build_more([each.file for each in linked if each.file not in default])
    programs = {tree / each.file: each for each in linked}
    # With a chosen target, only what that needs is built, and later.
    programs = {path: each for path, each in programs.items() if not path.exists() or holds_tests(path)}
    return Reader(root, tree, targets, programs)


class _Tests:
    """All that a built project has: its targets' commands, ctest's tests, and the suites and programs beside those."""

    def __init__(self, project: Project, test_target: str | None, session: Session, reader: Reader) -> None:
        self._project, self._session, self._reader = project, session, reader
        self._chosen, tree = test_target, reader.tree
        self._planner = Planner(reader)
        self._plan = self._planner.plan(self._chosen)
        sources = {path: each.sources for path, each in reader.gtest_programs.items()}
        self._runners = Runners(session, reader, Lit(session), Gtest(session, tree, sources))
        folders = read_folders(tree)
        self._ctest = Ctest(self._runners, folders, read_configuration(tree)["name"])
        self._ctest.list_tests()
        self._suites = find_suites(project.watched_files(), project.source, tree, folders)

    def needs(self) -> list[str]:
        """Return what only the tests need built."""
        programs = list(self._gtest_programs.values()) if self._chosen else []
        programs += self._ctest.programs_needed() if self._runs_ctest else []
        return sorted({*self._plan.needs, *self._planner.not_built_anyway(programs)})

    def run(self, has_built_more: bool) -> None:
        session, runners, ctest = self._session, self._runners, self._ctest
        if has_built_more:
            ctest.list_tests()
        self._require_tests()
        for_lit, for_ctest, for_gtest = self._words()
        runners.lit.steer(for_lit, self._reader.tree)

        if self._runs_ctest:
            ctest.choose(self._plan.targets)
        for check in self._plan.checks:
            run_check(runners, check)
        ctest.run([*self._own_ctest_words(), *for_ctest])
        for suite in self._suites:
            if not self._chosen and not runners.lit.has_reached(suite):
                runners.lit.run([suite], self._reader.tree, "folder")
        runners.gtest.run_handed_over(runners.lit.handed_over)
        runners.gtest.run_the_rest(self._gtest_programs, for_gtest)

        runners.lit.finish()
        if self._chosen:
            session.left_out += [(_TARGET_SETTING, name) for name in self._beyond_the_chosen(self._planner.plan())]
        if self._plan.upkeep and not session.selection.is_narrowed:
            console.say(f"These targets run a formatter or the like, and no test: {', '.join(self._plan.upkeep)}")

    @property
    def _gtest_programs(self) -> dict[Path, Target]:
        """Those that run whether or not anything has registered them."""
        return {path: each for path, each in self._reader.gtest_programs.items() if self._chosen in (None, each.name)}

    @property
    def _runs_ctest(self) -> bool:
        return not self._chosen or any(check.has(Kind.CTEST) for check in self._plan.checks)

    def _own_ctest_words(self) -> list[str]:
        """The chosen target may run only some of ctest's tests."""
        parts = [part for check in self._plan.checks for part in check.parts if part.kind is Kind.CTEST]
        calls = [call for part in parts for call in part.calls if call.program.name == "ctest"]
        if not self._chosen or len(calls) != 1:
            return []
        elsewhere = {"--test-dir", *calls[0].values_of("--test-dir")}
        return [word for word in calls[0].arguments if word not in elsewhere and not word.startswith("--test-dir=")]

    def _words(self) -> tuple[Sequence[str], Sequence[str], Sequence[str]]:
        """The words after `--` go to the first that the project has of lit, ctest and gtest."""
        words, reader = self._session.selection.words, self._reader
        calls = [call for check in self._plan.checks for call in check.calls]
        if self._suites or reader.may_start_lit([*calls, *(call for test in self._ctest.tests for call in test.calls)]):
            return words, (), ()
        if self._ctest.tests:
            return (), words, ()
        if words and (calls or not self._runners.gtest.programs):
            console.warn("the project has neither lit nor ctest, so its targets get no words from after `--`")
        return (), (), words

    def _require_tests(self) -> None:
        if not (self._chosen or self._plan.checks or self._ctest.tests or self._suites or self._runners.gtest.programs):
            file = self._project.workspace.settings_file
            raise ToyforgeError(
                "the project builds, and has no tests: no lit suite, no gtest program, none for ctest, "
                "and no `check` target that runs any",
                f"If a target runs them, name it under `project: test_target:` in {file}.",
            )

    def _beyond_the_chosen(self, whole: Plan) -> list[str]:
        planned = {check.edge for check in self._plan.checks}
        others = [check for check in whole.checks if check.edge not in planned and not check.repeats_others]
        lits = (call for check in others for call in check.calls if call.is_lit)
        self._runners.lit.pass_over(path for call in lits for path in call.files)
        suites = [suite for suite in self._suites if not self._runners.lit.has_reached(suite)]
        return [
            *(check.target.name for check in others),
            *(test.name for test in self._ctest.tests if not self._runs_ctest),
            *(f"the lit suite in {suite}" for suite in suites),
            *self._runners.gtest.programs_not_run(),
        ]
