"""Builds a project, and has each runner run its tests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.process.cmake import read_configuration
from toyforge.project import bindings, parts, sources
from toyforge.project.build import BuildResult, build
from toyforge.project.environment import for_built_programs, open_environment
from toyforge.project.model import Project
from toyforge.project.ninja_graph import files_behind
from toyforge.project.targets import read_folders, read_targets
from toyforge.project.testing.command_kinds import CommandReader
from toyforge.project.testing.ctest import Ctest
from toyforge.project.testing.custom_targets import CustomTargets
from toyforge.project.testing.gtest import Gtest, holds_tests
from toyforge.project.testing.lit import Lit, brings_its_own_package
from toyforge.project.testing.lit_suites import find_suites
from toyforge.project.testing.nested import NestedRunners
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.runner import Runner, Session
from toyforge.project.testing.selection import Selection
from toyforge.project.testing.switched_off import switched_off_tests
from toyforge.project.testing.target_plan import Planner
from toyforge.project.testing.toolchain_gaps import warn_of_gaps
from toyforge.project.testing.unused_programs import UnusedPrograms
from toyforge.project.trees import OWN_FOLDER
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.parts import kinds

_TARGET_SETTING = "the setting test_target"
_TURN_THEM_ON = "If an option of the project's turns them on, give it as in `toyforge test -DNAME=VALUE`."


def run_tests(project: Project, selection: Selection, test_target: str | None, keep_going: bool) -> TestRun:
    """The runners' own output goes to the user as it comes. `keep_going` is for the build."""
    with open_environment(project) as environment:
        parts.provide_if_used(project, environment, kinds.RUNTIME)
        result = _build_and_test(project, environment, selection, test_target, keep_going)
    warn_of_gaps(result, environment.toolchain, parts.supply_for(project, environment))
    return result


def _build_and_test(
    project: Project, environment: BuildEnvironment, selection: Selection, test_target: str | None, keep_going: bool
) -> TestRun:
    """Some of the tests get only the links that they needed last time, and run again if they now need more."""

    def prepare(unlinked: Sequence[str]) -> Callable[[], TestRun]:
        built = build(project, environment, project.targets(), keep_going, unlinked=unlinked)
        return partial(_test, project, environment, built, selection, test_target, keep_going)

    # A report of coverage reads every program. What a container opens may not be reported to the host.
    if not selection.is_narrowed or project.variant.coverage or environment.in_container:
        return prepare(())()
    unused = UnusedPrograms(project.tree(environment), selection)
    if unlinked := unused.as_last_seen():
        console.say(f"Leaving for `build` to link, since these tests do not use them: {', '.join(unlinked)}")
    while (result := unused.watch(prepare(unlinked), unlinked)) is None:
        console.say("The tests now use one of those, so that run does not count. Linking all, and testing again")
        unlinked = []
    return result


def _test(
    project: Project,
    environment: BuildEnvironment,
    built: BuildResult,
    selection: Selection,
    test_target: str | None,
    keep_going: bool,
) -> TestRun:
    tree = built.tree

    def build_more(outputs: Sequence[str]) -> None:
        if outputs:
            build(project, environment, outputs, keep_going)

    reader = _command_reader(project.workspace.root, tree, test_target, build_more)
    with temporary_folder(tree / OWN_FOLDER, "reports-") as scratch:
        for_tests = for_built_programs(
            project, _with_python(project, environment.with_variables(built.variables), tree)
        )
        session = Session(for_tests, project.source, tree, selection, scratch, test_target)
        with locked(tree, "building here"):
            planner = Planner(reader)
            runners = _create_runners(session, planner, project)
            runners.discover()
            needs = planner.not_built_anyway(output for runner in runners.in_order for output in runner.needs())
        build_more(needs)
        with locked(tree, "building here"):
            if needs:
                runners.discover()
            if not (test_target or any(runner.has_tests for runner in runners.in_order)):
                raise _no_tests(tree, project.workspace.settings_file, runners.lit.suites.waiting)
            _run(session, runners, runners.taker_of_words(reader) if selection.words else None)
        return session.result()


def _with_python(project: Project, environment: BuildEnvironment, tree: Path) -> BuildEnvironment:
    """Without bindings, a project leaves out its tests in Python, so those do not count."""
    if not bindings.builds_bindings(tree):
        return environment
    scripts = (sources.text_of(path) for path in project.watched_files() if path.suffix == ".py")
    python = bindings.python_setup(parts.supply_for(project, environment), tree, bindings.imports_mlir(scripts))
    return python.applied_to(environment) if python else environment


@dataclass(frozen=True)
class _Runners:
    targets: CustomTargets
    ctest: Ctest
    lit: Lit
    gtest: Gtest

    @property
    def in_order(self) -> Sequence[Runner]:
        """Each runs only the tests that those before it have not reached."""
        return self.targets, self.ctest, self.lit, self.gtest

    def discover(self) -> None:
        for runner in self.in_order:
            runner.discover()

    def taker_of_words(self, reader: CommandReader) -> Runner:
        """The words after `--` go to the first that the project has of lit, ctest and gtest."""
        if self.lit.has_tests or reader.may_start_lit([*self.targets.calls, *self.ctest.calls]):
            return self.lit
        if self.ctest.has_tests:
            return self.ctest
        if self.targets.calls or not self.gtest.has_tests:
            console.warn("the project has neither lit nor ctest, so its targets get no words from after `--`")
        return self.gtest


def _create_runners(session: Session, planner: Planner, project: Project) -> _Runners:
    tree, reader, plan = session.tree, planner.reader, planner.plan(session.test_target)
    folders = read_folders(tree)
    suites = find_suites(project.watched_files(), session.source, tree, folders)
    lit = Lit(session, suites, list(project.programs(tree).values()))
    gtest = Gtest(session, reader.gtest_programs, lit.handed_over)
    nested = NestedRunners(session, reader, lit, gtest)
    ctest = Ctest(nested, plan, folders, read_configuration(tree)["name"])
    return _Runners(CustomTargets(nested, ctest, planner, plan), ctest, lit, gtest)


def _run(session: Session, runners: _Runners, taker_of_words: Runner | None) -> None:
    for runner in runners.in_order:
        runner.prepare(session.selection.words if runner is taker_of_words else ())
    # A project's own copy of lit does not report which suites it has run, and they may need its changes.
    for call in (*runners.targets.calls, *runners.ctest.calls):
        if any(brings_its_own_package(file) for file in call.files if file.suffix == ".py"):
            runners.lit.pass_over(filter(Path.is_dir, call.files))
    for runner in runners.in_order:
        runner.run()
    for runner in runners.in_order if session.test_target else ():
        session.left_out += [(_TARGET_SETTING, name) for name in runner.outside_the_test_target()]


def _command_reader(
    root: Path, tree: Path, test_target: str | None, build_more: Callable[[Sequence[str]], None]
) -> CommandReader:
    """Only a built program shows whether it has gtest's tests. Those of fetched packages are not the project's."""
    targets = read_targets(tree)
    linked = [each for each in targets.values() if each.links_gtest and not each.is_fetched]
    if not test_target:
        default = files_behind(tree, ["all"]) if linked else set()
        build_more([each.file for each in linked if each.file not in default])
    programs = {tree / each.file: each for each in linked}
    # With a test target, only what that needs is built, and later.
    programs = {path: each for path, each in programs.items() if not path.exists() or holds_tests(path)}
    return CommandReader(root, tree, targets, programs)


def _no_tests(tree: Path, settings_file: Path, waiting: Sequence[Path]) -> ToyforgeError:
    for off in switched_off_tests(read_folders(tree)):
        return ToyforgeError(
            f"the project builds, and adds its tests in {off.folder} only if {off.condition} ({off.place})",
            f"Run `toyforge test -D{off.option}=ON`." if off.option else _TURN_THEM_ON,
        )
    if waiting:
        return ToyforgeError(
            f"the project builds, and its CMake code has not set up the lit suite in {waiting[0]}",
            _TURN_THEM_ON,
        )
    return ToyforgeError(
        "the project builds, and has no tests: no lit suite, no gtest program, none for ctest, "
        "and no `check` target that runs any",
        f"If a target runs them, name it under `project: test_target:` in {settings_file}.",
    )
