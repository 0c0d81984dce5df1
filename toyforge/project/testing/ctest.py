"""The runner for the tests that a project registers with ctest."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from toyforge.base.errors import ToyforgeError
from toyforge.base.files import write_if_changed
from toyforge.project.shell import Call, calls_in
from toyforge.project.targets import Folder
from toyforge.project.testing import ctest_records
from toyforge.project.testing.command_kinds import Kind
from toyforge.project.testing.ctest_records import TEST_FILE, quoted
from toyforge.project.testing.gtest import Share
from toyforge.project.testing.junit import as_xml_text
from toyforge.project.testing.nested import NestedRunners
from toyforge.project.testing.results import Case, Outcome, counted_once, from_status
from toyforge.project.testing.runner import Runner
from toyforge.project.testing.target_plan import Plan

_OPERATION = re.compile(r"^(set|\w+_(ap|pre)pend):")
_LABEL = "toyforge-selected"
_OF_A_FIXTURE = ("FIXTURES_SETUP", "FIXTURES_CLEANUP")
# With one of these, only ctest knows the verdict, and the command must run as it stands.
_JUDGED_AS_A_WHOLE = ("DISABLED", "WILL_FAIL", "PASS_REGULAR_EXPRESSION", *_OF_A_FIXTURE)


@dataclass(frozen=True)
class _Test:
    name: str
    calls: Sequence[Call]
    """Empty if its program is missing."""
    properties: dict[str, Any]
    defined_in: Sequence[Path]

    def has_any(self, properties: Iterable[str]) -> bool:
        return any(map(self.properties.get, properties))


@dataclass
class _Order:
    """How one test is to run."""

    place: Path
    """Where the lit and gtest that it starts report."""
    is_whole: bool
    """Whether it counts as one test, whatever it starts."""
    is_wanted: bool = True
    """False if it runs only for the sake of tests within it."""
    narrowing: dict[str, str] = field(default_factory=dict)
    shares: list[Share] = field(default_factory=list)


class Ctest(Runner):
    """ctest starts in a folder of toyforge's, whose test file leads to the project's and adds labels and variables."""

    def __init__(self, nested: NestedRunners, plan: Plan, folders: Sequence[Folder], build_type: str) -> None:
        self._nested, self._session, self._tree = nested, nested.session, nested.session.tree
        self._plan, self._build_type = plan, build_type
        self._folders = [each for each in folders if (each.build / TEST_FILE).exists()]
        # It stays between runs, for ctest's --rerun-failed and for its order by cost.
        self._home = self._tree / ".ctest"
        self._words: Sequence[str] = ()
        self._tests: list[_Test] = []
        self._orders: dict[str, _Order] = {}
        self._orders_for_a_script: dict[str, _Order] = {}
        self._run_by_scripts: set[str] = set()

    @property
    def has_tests(self) -> bool:
        return bool(self._tests)

    @property
    def calls(self) -> list[Call]:
        return [call for test in self._tests for call in test.calls]

    def discover(self) -> None:
        if not self._folders:
            return
        self._write_home([])
        listed = self._session.ask(self._argv("--show-only=json-v1"), self._tree, {})
        if listed.status:
            raise ToyforgeError("ctest cannot list the project's tests", details=listed.stdout + listed.stderr)
        # A script that finds tests may print before the listing.
        listing = json.loads(listed.stdout[listed.stdout.rfind("\n{\n") + 1 :])
        self._tests = [self._test_from(test, listing["backtraceGraph"]) for test in listing["tests"]]

    def needs(self) -> list[str]:
        """Return those of the project's programs and libraries that the tests name."""
        if not self._is_planned:
            return []
        reader = self._nested.reader
        words = [word for call in self.calls for word in call.variables.values()]
        if missing := [test.name for test in self._tests if not test.calls]:
            # Only this listing says which program is missing.
            listed = self._session.ask(self._argv("--show-only", "--verbose"), self._tree, {})
            words += [listed.stdout, listed.stderr]
            # gtest_discover_tests registers such a test until the program is built.
            unbuilt = (reader.targets.get(name.removesuffix("_NOT_BUILT")) for name in missing)
            words += [target.file for target in unbuilt if target]
        calls = [*self.calls, Call(Path("ctest"), words, self._tree)]
        return [reader.built[path].file for path in reader.named_among(reader.built, calls)]

    def prepare(self, words: Sequence[str]) -> None:
        """A gtest command with a filter of its own cannot be narrowed, so those get their tests first."""

        def has_no_filter(test: _Test) -> bool:
            return not any(call.values_of("--gtest_filter") for call in test.calls)

        self._words = [*self._words_of_the_test_target(), *words]
        for test in sorted(self._tests if self._is_planned else (), key=has_no_filter):
            if order := self._order_for(test):
                first = self._orders.setdefault(test.name, order)
                # ctest gives tests of one name the same variables, so none of them can be narrowed.
                if first is not order:
                    first.narrowing.pop("GTEST_FILTER", None)

    def variables_for_a_script(self, place: Path, is_selected_itself: bool) -> dict[str, str]:
        """Return the variables under which a ctest that a script starts runs the wanted tests, and reports them."""
        if not self._tests:
            return {}
        orders, runs_all = {}, is_selected_itself or not self._is_planned
        for test in self._tests:
            if test.name in self._orders:
                orders[test.name] = replace(self._orders[test.name], place=self._session.new_place())
            elif (runs_all or test.has_any(_OF_A_FIXTURE)) and not self._session.skips([test.name]):
                orders[test.name] = _Order(self._session.new_place(), test.has_any(_JUDGED_AS_A_WHOLE))
        self._orders_for_a_script = orders
        unwanted = (test.name for test in self._tests if test.name not in orders)
        lines = [*self._properties(orders), *(_setting(name, "DISABLED ON") for name in unwanted)]
        return ctest_records.start_recording((each.build for each in self._folders), place, lines)

    def read_from_a_script(self, place: Path) -> list[Case] | None:
        """Return the tests that the script has had ctest run, or None if it started none. They will not run again."""
        orders, builds = self._orders_for_a_script, (each.build for each in self._folders)
        if not self._tests or (cases := ctest_records.recorded_cases(builds, place)) is None:
            return None
        registered = Counter(test.name for test in self._tests)
        cases = [case for case in cases if case.name in orders or case.name not in registered]
        reported = Counter(case.name for case in cases)
        self._run_by_scripts.update(name for name, count in registered.items() if reported[name] >= count)
        return self._with_inner_tests(cases, orders)

    def run(self) -> None:
        session = self._session
        if not (orders := {name: each for name, each in self._orders.items() if name not in self._run_by_scripts}):
            return
        is_narrowed = any(test.name not in orders for test in self._tests)
        labels = (_setting(name, f"LABELS {_LABEL}") for name in orders if is_narrowed)
        self._write_home([*self._properties(orders), *labels])
        report = session.scratch / "ctest.xml"
        options = ["--output-on-failure", "--no-label-summary", "--parallel", str(session.environment.jobs)]
        options += ["-L", _LABEL] if is_narrowed else []
        status = session.run(self._argv(*options, *self._words, "--output-junit", str(report)), self._tree, {})
        cases = list(ctest_records.cases_in_report(report)) if report.exists() else []
        reported = {case.name for case in cases}
        session.left_out += [("ctest's options", name) for name in orders if as_xml_text(name) not in reported]
        session.cases += counted_once(from_status("ctest", "ctest", status), self._with_inner_tests(cases, orders))

    def outside_the_test_target(self) -> list[str]:
        names = [] if self._is_planned else [test.name for test in self._tests]
        return [name for name in names if not (name in self._run_by_scripts or self._session.selection.skips([name]))]

    @property
    def _is_planned(self) -> bool:
        """Whether toyforge starts ctest. With a test target, it does so only in place of that target's own ctest."""
        return not self._session.test_target or any(check.has(Kind.CTEST) for check in self._plan.checks)

    def _words_of_the_test_target(self) -> list[str]:
        """That target may run only some of ctest's tests."""
        parts = [part for check in self._plan.checks for part in check.parts if part.kind is Kind.CTEST]
        calls = [call for part in parts for call in part.calls if call.program.name == "ctest"]
        if not self._session.test_target or len(calls) != 1:
            return []
        elsewhere = {"--test-dir", *calls[0].values_of("--test-dir")}
        return [word for word in calls[0].arguments if word not in elsewhere and not word.startswith("--test-dir=")]

    def _argv(self, *words: str) -> list[str | Path]:
        return ["ctest", "--test-dir", self._home, *(["-C", self._build_type] if self._build_type else []), *words]

    def _write_home(self, lines: Sequence[str]) -> None:
        # A project may call enable_testing() only in folders below its top.
        builds = {each.build for each in self._folders}
        tops = (f"subdirs({quoted(each.build)})" for each in self._folders if each.parent not in builds)
        write_if_changed(self._home / TEST_FILE, "\n".join([*tops, *lines, ""]).encode())
        custom, dashboard = self._tree / "CTestCustom.cmake", self._tree / "DartConfiguration.tcl"
        write_if_changed(self._home / custom.name, f"include({quoted(custom)} OPTIONAL)\n".encode())
        # Its other lines would take ctest back to the tree's own folder.
        limit = re.findall(rb"(?m)^TimeOut:.*\n", dashboard.read_bytes()) if dashboard.exists() else []
        write_if_changed(self._home / dashboard.name, b"".join(limit))

    def _test_from(self, listed: dict[str, Any], graph: dict[str, Any]) -> _Test:
        properties = {each["name"]: each["value"] for each in listed.get("properties", ())}
        settings = [*properties.get("ENVIRONMENT", ()), *properties.get("ENVIRONMENT_MODIFICATION", ())]
        pairs = (each.partition("=") for each in settings)
        variables = {name: _OPERATION.sub("", value) for name, _, value in pairs}
        calls = calls_in(listed.get("command", ()), Path(properties.get("WORKING_DIRECTORY", self._tree)), variables)
        node = graph["nodes"][listed["backtrace"]] if "backtrace" in listed else None
        while node and "parent" in node:
            node = graph["nodes"][node["parent"]]
        return _Test(listed["name"], calls, properties, [Path(graph["files"][node["file"]])] if node else [])

    def _order_for(self, test: _Test) -> _Order | None:
        """Return None if the test is not to run."""
        nested, order = self._nested, _Order(self._session.new_place(), test.has_any(_JUDGED_AS_A_WHOLE))
        if self._session.skips([test.name]):
            nested.pass_over(test.calls)
            return None
        if order.is_whole:
            nested.pass_over(test.calls)
            return order if nested.wants([test.name], test.calls, test.defined_in) else None
        # A test that only builds targets whose tests run anyway has nothing to add.
        built = nested.reader.targets_built_by(test.calls[0]) if len(test.calls) == 1 else []
        if built and all(target.name in self._plan.targets for target in built):
            return None
        is_gtest = len(test.calls) == 1 and test.calls[0].program in nested.gtest.programs
        if is_gtest and (share := nested.gtest.share_of(test.calls[0], test.name)):
            narrowed = replace(order, shares=[share], narrowing={} if share.is_all else {"GTEST_FILTER": share.filter})
            return narrowed if share.names else None
        if (narrowing := nested.narrowing(test.name, test.calls, test.defined_in)) is None:
            return None
        return replace(order, narrowing=narrowing, is_wanted=nested.wants([test.name], test.calls, test.defined_in))

    def _properties(self, orders: Mapping[str, _Order]) -> Iterator[str]:
        for name, order in orders.items():
            nested, place = self._nested, order.place
            variables = nested.lit.variables(place, "untouched") if order.is_whole else nested.variables(place)
            pairs = (f"{key}={value}" for key, value in (variables | order.narrowing).items())
            yield _setting(name, f"ENVIRONMENT {quoted(';'.join(pairs))}")

    def _with_inner_tests(self, cases: Iterable[Case], orders: Mapping[str, _Order]) -> list[Case]:
        """Put the tests of lit and gtest in place of the ctest test that has started them."""
        by_name: dict[str, list[Case]] = {}
        for case in cases:
            by_name.setdefault(case.name, []).append(case)
        return [case for name, alike in by_name.items() for case in self._counted(alike, orders.get(name))]

    def _counted(self, alike: Sequence[Case], order: _Order | None) -> list[Case]:
        if not order:  # ctest has added it as a fixture.
            return list(alike)
        worst = next((case for case in alike if case.outcome is Outcome.FAILED), alike[0])
        inner = self._nested.read(order.place, order.shares if worst.outcome is Outcome.PASSED else ())
        if order.is_whole or (inner is None and order.is_wanted):
            return list(alike)
        return counted_once(worst, inner or [])


def _setting(test: str, property_and_value: str) -> str:
    """ctest adds labels and variables to those that the test has."""
    return f"set_tests_properties({quoted(test)} PROPERTIES {property_and_value})"
