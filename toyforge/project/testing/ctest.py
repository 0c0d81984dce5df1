"""The tests that a project registers with ctest."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from toyforge.base.errors import ToyforgeError
from toyforge.base.files import write_if_changed
from toyforge.project.targets import Folder, Target
from toyforge.project.testing.gtest import Share
from toyforge.project.testing.junit import as_xml_text
from toyforge.project.testing.nested import Runners
from toyforge.project.testing.results import Case, Outcome, counted_once, from_status
from toyforge.project.testing.shell import Call, calls_in

_TEST_FILE = "CTestTestfile.cmake"
_OPERATION = re.compile(r"^(set|\w+_(ap|pre)pend):")
_CHOSEN = "toyforge-selected"
# With one of these, only ctest knows the verdict, and the command must run as it stands.
_JUDGED_AS_A_WHOLE = ("WILL_FAIL", "PASS_REGULAR_EXPRESSION", "FIXTURES_SETUP", "FIXTURES_CLEANUP")


@dataclass(frozen=True)
class Registered:
    name: str
    calls: Sequence[Call]
    """Empty if its program is missing."""
    properties: dict[str, Any]
    defined_in: Sequence[Path]


@dataclass
class _Chosen:
    place: Path
    variables: dict[str, str]
    is_whole: bool = False
    is_wanted: bool = True
    """False if it runs only for the sake of tests within it."""
    shares: list[Share] = field(default_factory=list)


@dataclass
class Ctest:
    """ctest starts in a folder of ours. That leads to the project's tests, and adds labels and variables to them."""

    runners: Runners
    folders: Sequence[Folder]
    build_type: str
    tests: list[Registered] = field(default_factory=list)
    _chosen: dict[str, _Chosen] = field(default_factory=dict)

    def list_tests(self) -> None:
        if not self._tops():
            return
        self._write([])
        listed = self.runners.session.ask(self._argv("--show-only=json-v1"), self._tree, {})
        if listed.status:
            raise ToyforgeError("ctest cannot list the project's tests", details=listed.stdout + listed.stderr)
        # A script that finds tests may print before the listing.
        listing = json.loads(listed.stdout[listed.stdout.rfind("\n{\n") + 1 :])
        self.tests = [self._registered(test, listing["backtraceGraph"]) for test in listing["tests"]]

    def programs_needed(self) -> list[Target]:
        """Return what the tests name of the project's programs and libraries, built or not."""
        reader = self.runners.reader
        words = [word for test in self.tests for call in test.calls for word in call.variables.values()]
        if not all(test.calls for test in self.tests):
            # Only this listing says which program is missing.
            listed = self.runners.session.ask(self._argv("--show-only", "--verbose"), self._tree, {})
            words += [listed.stdout, listed.stderr]
            # gtest_discover_tests registers such a test until the program is built.
            unbuilt = (
                reader.targets.get(test.name.removesuffix("_NOT_BUILT")) for test in self.tests if not test.calls
            )
            words += [target.file for target in unbuilt if target]
        calls = [call for test in self.tests for call in test.calls] + [Call(Path("ctest"), words, self._tree)]
        return [reader.built[path] for path in reader.named_among(reader.built, calls)]

    def choose(self, run_anyway: Collection[str]) -> None:
        """Decide what is to run. A gtest command with a filter of its own cannot be narrowed, so those choose first.

        A test that only has the tree build some of the targets in `run_anyway` has nothing to add.
        """

        def has_no_filter(test: Registered) -> bool:
            return not any(call.values_of("--gtest_filter") for call in test.calls)

        for test in sorted(self.tests, key=has_no_filter):
            if chosen := self._choice(test, run_anyway):
                first = self._chosen.setdefault(test.name, chosen)
                # ctest gives tests of one name the same variables, so none of them can be narrowed.
                if first is not chosen:
                    first.variables.pop("GTEST_FILTER", None)

    def run(self, words: Sequence[str]) -> None:
        session = self.runners.session
        if not self._chosen:
            return
        self._write(list(self._properties()))
        report = session.scratch / "ctest.xml"
        options = ["--output-on-failure", "--no-label-summary", "--parallel", str(session.environment.jobs)]
        options += ["-L", _CHOSEN] if self._is_narrowed else []
        status = session.run(self._argv(*options, *words, "--output-junit", str(report)), self._tree, {})
        by_name: dict[str, list[Case]] = {}
        for case in _cases_in(report) if report.exists() else ():
            by_name.setdefault(case.name, []).append(case)
        cases = [case for name, alike in by_name.items() for case in self._with_inner_tests(name, alike)]
        session.left_out += [("ctest's options", name) for name in self._chosen if as_xml_text(name) not in by_name]
        session.cases += counted_once(from_status("ctest", "ctest", status), cases)

    @property
    def _is_narrowed(self) -> bool:
        return any(test.name not in self._chosen for test in self.tests)

    @property
    def _tree(self) -> Path:
        return self.runners.reader.tree

    @property
    def _home(self) -> Path:
        """It stays between runs, for ctest's --rerun-failed and for its order by cost."""
        return self._tree / ".ctest"

    def _argv(self, *words: str) -> list[str | Path]:
        return ["ctest", "--test-dir", self._home, *(["-C", self.build_type] if self.build_type else []), *words]

    def _tops(self) -> list[Path]:
        """A project may call enable_testing() only in folders below its top."""
        having = {each.build for each in self.folders if (each.build / _TEST_FILE).exists()}
        return [each.build for each in self.folders if each.build in having and each.parent not in having]

    def _write(self, lines: Sequence[str]) -> None:
        self._home.mkdir(exist_ok=True)
        text = [*(f"subdirs({_quoted(str(top))})" for top in self._tops()), *lines]
        write_if_changed(self._home / _TEST_FILE, "\n".join([*text, ""]).encode())
        custom, dashboard = self._tree / "CTestCustom.cmake", self._tree / "DartConfiguration.tcl"
        write_if_changed(self._home / custom.name, f"include({_quoted(str(custom))} OPTIONAL)\n".encode())
        # Its other lines would take ctest back to the tree's own folder.
        limit = re.findall(rb"(?m)^TimeOut:.*\n", dashboard.read_bytes()) if dashboard.exists() else []
        write_if_changed(self._home / dashboard.name, b"".join(limit))

    def _registered(self, test: dict[str, Any], graph: dict[str, Any]) -> Registered:
        properties = {each["name"]: each["value"] for each in test.get("properties", ())}
        settings = [*properties.get("ENVIRONMENT", ()), *properties.get("ENVIRONMENT_MODIFICATION", ())]
        pairs = (each.partition("=") for each in settings)
        variables = {name: _OPERATION.sub("", value) for name, _, value in pairs}
        calls = calls_in(test.get("command", ()), Path(properties.get("WORKING_DIRECTORY", self._tree)), variables)
        node = graph["nodes"][test["backtrace"]] if "backtrace" in test else None
        while node and "parent" in node:
            node = graph["nodes"][node["parent"]]
        return Registered(test["name"], calls, properties, [Path(graph["files"][node["file"]])] if node else [])

    def _choice(self, test: Registered, run_anyway: Collection[str]) -> _Chosen | None:
        runners, place = self.runners, self.runners.session.new_place()
        is_whole = any(test.properties.get(name) for name in ("DISABLED", *_JUDGED_AS_A_WHOLE))
        if runners.session.skips([test.name]):
            runners.pass_over(test.calls)
            return None
        if is_whole:
            runners.pass_over(test.calls)
            is_wanted = runners.wants([test.name], test.calls, test.defined_in)
            return _Chosen(place, runners.lit.variables(place, "untouched"), is_whole=True) if is_wanted else None
        built = runners.reader.targets_built_by(test.calls[0]) if len(test.calls) == 1 else []
        if built and all(target.name in run_anyway for target in built):
            return None
        chosen = _Chosen(place, runners.variables(place))
        is_gtest = len(test.calls) == 1 and test.calls[0].program in runners.gtest.programs
        if is_gtest and (share := runners.gtest.share_of(test.calls[0], test.name)):
            chosen.shares.append(share)
            chosen.variables |= {} if share.is_all else {"GTEST_FILTER": share.filter}
            return chosen if share.names else None
        if (narrowing := runners.narrowing(test.name, test.calls, test.defined_in)) is None:
            return None
        chosen.variables |= narrowing
        chosen.is_wanted = runners.wants([test.name], test.calls, test.defined_in)
        return chosen

    def _properties(self) -> Iterator[str]:
        """ctest adds these to the labels and variables that a test has."""
        label = f"LABELS {_CHOSEN}" if self._is_narrowed else ""
        for name, chosen in self._chosen.items():
            variables = _quoted(";".join(f"{key}={value}" for key, value in chosen.variables.items()))
            yield f"set_tests_properties({_quoted(name)} PROPERTIES {label} ENVIRONMENT {variables})"

    def _with_inner_tests(self, name: str, alike: Sequence[Case]) -> list[Case]:
        if not (chosen := self._chosen.get(name)):  # ctest has added it as a fixture.
            return list(alike)
        worst = next((case for case in alike if case.outcome is Outcome.FAILED), alike[0])
        inner = self.runners.read(chosen.place, chosen.shares if worst.outcome is Outcome.PASSED else ())
        if chosen.is_whole or (inner is None and chosen.is_wanted):
            return list(alike)
        return counted_once(worst, inner or [])


def _cases_in(report: Path) -> Iterator[Case]:
    """ctest's report calls a test skipped also where its program or a fixture is missing, and ctest itself fails."""
    text = as_xml_text(report.read_text(encoding="utf-8", errors="replace"))
    for element in ElementTree.fromstring(text).iter("testcase"):
        status = element.get("status", "")
        reason = next((each.get("message", "") for each in element if each.tag in ("failure", "skipped")), "")
        if status == "run":
            outcome = Outcome.PASSED
        else:
            outcome = Outcome.SKIPPED if status == "disabled" or reason.startswith("SKIP_") else Outcome.FAILED
        output, seconds = element.findtext("system-out", ""), float(element.get("time", 0))
        yield Case("ctest", element.get("name", ""), outcome, reason or status, output, seconds)


def _quoted(text: str) -> str:
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", text) + '"'
