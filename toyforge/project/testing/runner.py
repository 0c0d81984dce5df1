"""The interface of a test runner, and the state that the runners share during one run."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.process.command import Command, Finished
from toyforge.project.environment import for_users_commands
from toyforge.project.testing import captures
from toyforge.project.testing.results import Case, TestRun
from toyforge.project.testing.selection import Selection
from toyforge.toolchain.environment import BuildEnvironment

SKIP_SETTING = "the setting skip_tests"


class Runner(ABC):
    """Runs one kind of test. All runners take each of these steps, in this order, before any takes the next."""

    def discover(self) -> None:  # noqa: B027 - most know their tests from the start
        """Look for tests. This is called again if anything has been built for them."""

    def needs(self) -> Sequence[str]:
        """Return the outputs that ninja must have made before the tests can run."""
        return ()

    @property
    @abstractmethod
    def has_tests(self) -> bool: ...

    def prepare(self, words: Sequence[str]) -> None:  # noqa: B027 - not every runner takes words
        """Get ready to run, or to be started by another runner. `words` are more arguments from the user."""

    @abstractmethod
    def run(self) -> None:
        """Run the tests that the session wants and that have not run yet, and add them to its `cases`."""

    @abstractmethod
    def outside_the_test_target(self) -> list[str]:
        """Return the names of the tests that did not run because the settings name a test target."""


@dataclass
class Session:
    """One run of the tests: what is wanted, how commands are started, and the results so far."""

    environment: BuildEnvironment
    source: Path
    """The folder of the project's top CMakeLists.txt."""
    tree: Path
    selection: Selection
    scratch: Path
    """A folder that lasts as long as the run."""
    test_target: str | None = None
    """The one target whose tests are to run, if the settings name one."""
    is_quiet: bool = False
    """Whether the runners' own output is kept from the user."""
    variables: dict[str, str] = field(default_factory=dict)
    """What every test gets, beside the user's environment."""
    cases: list[Case] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)
    found_paths: set[Path] = field(default_factory=set)
    """Those of the selection's paths that hold a test."""
    last_errors: str = ""
    """What the last quiet command wrote to stderr."""
    _places: int = 0

    def __post_init__(self) -> None:
        self.environment = for_users_commands(self.environment)
        if self.selection.is_capturing:
            self.is_quiet = True
            self.variables["TOY_LIT_CAPTURES"] = str(self.scratch / captures.FOLDER_NAME)

    def wants(self, names: Sequence[str], files: Iterable[Path]) -> bool:
        """Decide on one test, by any of its names and by the files that make it up."""
        paths = self.selection.paths_holding(files)
        self.found_paths |= paths
        return self.selection.matches(names) and bool(paths or not self.selection.paths) and not self.skips(names)

    def skips(self, names: Sequence[str]) -> bool:
        if is_skipped := self.selection.skips(names):
            self.left_out.append((SKIP_SETTING, names[0]))
        return is_skipped

    def new_place(self) -> Path:
        """Return a folder, not yet made, for the reports of all that one command starts."""
        self._places += 1
        return self.scratch / str(self._places)

    def run(self, argv: Sequence[str | Path], cwd: Path, variables: Mapping[str, str]) -> int:
        if self.is_quiet:
            finished = self.ask(argv, cwd, variables)
            self.last_errors = finished.stderr
            return finished.status
        sys.stdout.flush()
        return self.environment.executor.attach(self._command(argv, cwd, variables))

    def ask(
        self, argv: Sequence[str | Path], cwd: Path, variables: Mapping[str, str], timeout: float | None = None
    ) -> Finished:
        return self.environment.executor.capture(self._command(argv, cwd, variables), timeout)

    def result(self) -> TestRun:
        """A selection that matches no test is the user's mistake, unless a failure may have hidden its tests."""
        run = TestRun(self.cases, list(dict.fromkeys(self.left_out)), captured=captures.read_captures(self.scratch))
        if self.selection.is_narrowed and not run.failures:
            for path in self.selection.paths:
                if path not in self.found_paths:
                    raise UsageError(f"no test was selected by --path {path}")
            if not run.cases and not run.left_out:
                raise UsageError("no test was selected")
        return run

    def _command(self, argv: Sequence[str | Path], cwd: Path, variables: Mapping[str, str]) -> Command:
        command = self.environment.command(*argv, cwd=cwd)
        return replace(command, env={**command.env, **self.variables, **variables})
