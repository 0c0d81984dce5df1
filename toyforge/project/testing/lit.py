"""The runner for lit's suites. It also steers and reads every lit that something else starts.

llvm/overlay/recording.py is the other end, inside lit.
"""

import json
import os
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from toyforge.base.file_locks import temporary_folder
from toyforge.project.run import with_programs_on_path
from toyforge.project.testing.lit_suites import Suites
from toyforge.project.testing.results import Case, Outcome, TestRun, counted_once, from_status
from toyforge.project.testing.runner import SKIP_SETTING, Runner, Session
from toyforge.project.testing.selection import Selection, located
from toyforge.toolchain.environment import BuildEnvironment

ORDERS_NAME = "orders.json"
"""The file that tells each lit which tests are wanted. It is beside the folders of the records."""

Mode = Literal["usual", "folder", "umbrella", "untouched"]
"""Which tests one lit leaves out.

- usual: those that have run with the same configuration, parameters and variables.
- folder: also those that have run with more parameters. LLVM's target for a folder may lack some of its suite's.
- umbrella: also those that have run with fewer. LLVM's target for all suites has the parameters of each.
- untouched: none, because the command around lit judges its status or its output.
"""


@dataclass(frozen=True)
class HandedOver:
    """A program that a suite in lit's googletest format has found. It runs with all other gtest programs."""

    argv: list[str]
    program: str
    cwd: str
    variables: dict[str, str]
    params: dict[str, str]
    time_limit: int


@dataclass
class Lit(Runner):
    session: Session
    suites: Suites = field(default_factory=Suites)
    programs: Sequence[Path] = ()
    """The project's. A suite that has no target may count on its user to put them on PATH."""
    handed_over: list[HandedOver] = field(default_factory=list)
    has_broken_suite: bool = False
    _reached: set[Path] = field(default_factory=set)
    _covered: list[tuple[Path, dict[str, str]]] = field(default_factory=list)
    _not_run: dict[tuple[str, str], str] = field(default_factory=dict)
    _has_run: set[tuple[str, str]] = field(default_factory=set)
    _labels: dict[tuple[str, str], str] = field(default_factory=dict)

    @property
    def has_tests(self) -> bool:
        return bool(self.suites.startable)

    @property
    def program(self) -> Path:
        return self.session.environment.overlay / "bin/lit"

    def prepare(self, words: Sequence[str]) -> None:
        """Set the variables that reach lit through any target, script or ctest."""
        session = self.session
        own = session.environment.environment
        orders = orders_for(session.selection, session.source, session.tree)
        (session.scratch / ORDERS_NAME).write_text(orders, encoding="utf-8")
        packages = [str(session.environment.overlay / "python"), own.get("PYTHONPATH")]
        session.variables |= {
            "LIT_OPTS": f"--verbose --allow-empty-runs {own.get('LIT_OPTS', '')} {shlex.join(words)}",
            # Only a default, since a suite that asks for one worker needs that.
            "LIT_MAX_WORKERS": own.get("LIT_MAX_WORKERS", str(session.environment.jobs)),
            "PYTHONPATH": os.pathsep.join(filter(None, packages)),
        }

    @staticmethod
    def variables(place: Path, mode: Mode = "usual") -> dict[str, str]:
        return {"TOY_LIT_RECORDS": str(place), "TOY_LIT_MODE": mode}

    def run(self) -> None:
        for suite in () if self.session.test_target else self.suites.startable:
            if not self._has_reached(suite):
                self.start([suite], "folder")
        if not (self.session.test_target or self.session.selection.is_narrowed):
            waiting = (suite for suite in self.suites.waiting if not self._has_reached(suite))
            self.session.left_out += [("the project's CMake code", f"the lit suite in {suite}") for suite in waiting]
        self.note_filtered_tests()

    def outside_the_test_target(self) -> list[str]:
        return [f"the lit suite in {suite}" for suite in self.suites.startable if not self._has_reached(suite)]

    def start(self, tests: Sequence[Path], mode: Mode = "usual") -> None:
        """Run lit on these files and folders."""
        place = self.session.new_place()
        argv = with_programs_on_path(self.programs, [self.program, *tests])
        status = self.session.run(argv, self.session.tree, self.variables(place, mode))
        cases = counted_once(from_status("lit", " ".join(map(str, tests)), status), self.read(place))
        # Why lit itself has failed is in no test's output.
        self.session.cases += [case if case.file else replace(case, output=self.session.last_errors) for case in cases]

    def read(self, place: Path) -> list[Case] | None:
        """Return the tests of each lit that reported to this place, or None if none did."""
        records = [json.loads(path.read_bytes()) for path in sorted(place.glob("lit-*.json"))]
        return [case for record in records for case in self._take(record)] if records else None

    def pass_over(self, paths: Iterable[Path]) -> None:
        """Note the folders of a command that is not to run, so that nothing else runs their suites in its place."""
        self._reached.update(folder for path in paths for folder in (located(path), *located(path).parents))

    def has_covered(self, path: Path, params: dict[str, str], mode: Mode) -> bool:
        """Say whether a folder's target or an umbrella would find nothing to do there, which saves starting lit."""
        earlier = (theirs.items() for covered, theirs in self._covered if located(path).is_relative_to(covered))
        return any(params.items() <= each if mode == "folder" else params.items() >= each for each in earlier)

    def note_filtered_tests(self) -> None:
        """Name the tests that lit's own options, such as a project's --filter-out, kept from every run."""
        names = (name for test, name in self._not_run.items() if test not in self._has_run)
        self.session.left_out += [("lit's options", name) for name in names]

    def _has_reached(self, suite: Path) -> bool:
        return suite.resolve() in self._reached

    def _take(self, record: dict[str, Any]) -> list[Case]:
        session = self.session
        self._reached.update(Path(config).parent for config in record["configs"])
        self._reached.update(map(Path, record["roots"]))
        self._covered += [(Path(path), record["params"]) for path in record["covered"]]
        self.handed_over += [HandedOver(**each) for each in record["programs"]]
        session.found_paths.update(session.selection.places[Path(path)] for path in record["paths"])
        session.left_out += [(SKIP_SETTING, name) for name in record["skipped"]]
        self._not_run |= {(file, name): name for file, name in record["wanted"]}
        self._has_run.update((test["file"], f"{test['suite']} :: {test['name']}") for test in record["tests"])
        cases = [case_of(test, self._label(test["suite"], test["setup"], record["params"])) for test in record["tests"]]
        itself = from_status("lit", " ".join(record["inputs"]), record["status"])
        self.has_broken_suite |= bool(record["status"]) and not cases
        return counted_once(itself, cases)

    def _label(self, suite: str, setup: str, params: dict[str, str]) -> str:
        """Tell apart suites of one name, and one suite under several sets of parameters."""
        if (suite, setup) not in self._labels:
            number = 1 + sum(name == suite for name, _ in self._labels)
            details = "".join(f", {name}={value}" for name, value in params.items())
            self._labels[suite, setup] = suite if number == 1 else f"{suite} ({number}{details})"
        return self._labels[suite, setup]


def brings_its_own_package(script: Path) -> bool:
    """Any other lit finds the overlay's package through PYTHONPATH, and only that package reports."""
    return script.is_absolute() and (script.parent / "lit/main.py").is_file()


def orders_for(selection: Selection, source: Path, tree: Path) -> str:
    """Return the text of the file ORDERS_NAME."""
    orders = {
        "paths": list(map(str, selection.places)),
        "pattern": selection.pattern or "",
        "skipped": list(selection.skipped),
        "tree": str(tree.resolve()),
        "source": str(source.resolve()),
    }
    return json.dumps(orders)


def case_of(test: dict[str, Any], suite: str) -> Case:
    """Convert one entry of a record's list `tests`."""
    name = PurePosixPath(test["name"])
    return Case(
        suite=suite,
        name=name.name,
        folder="/".join(name.parts[:-1]),
        outcome=Outcome[test["outcome"]],
        reason=test["code"],
        output=test["output"],
        seconds=test["seconds"],
        file=Path(test["file"]),
    )


def run_lit(
    environment: BuildEnvironment,
    source: Path,
    tree: Path,
    tests: Sequence[Path],
    selection: Selection | None = None,
    time_limit: int | None = None,
    is_quiet: bool = False,
) -> TestRun:
    """Run these lit tests, or folders of them, in a tree that is built. `time_limit` is in seconds, for each test."""
    with temporary_folder(tree, "reports-") as scratch:
        session = Session(environment, source, tree, selection or Selection(), scratch, is_quiet=is_quiet)
        lit = Lit(session)
        lit.prepare([*([f"--timeout={time_limit}"] if time_limit else []), *session.selection.words])
        lit.start(tests)
        lit.note_filtered_tests()
        return session.result()
