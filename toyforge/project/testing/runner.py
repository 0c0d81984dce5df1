"""What the runners share during one run of the tests."""

import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.process.command import Command, Finished
from toyforge.project.environment import for_users_commands
from toyforge.project.testing.results import Case, TestRun
from toyforge.project.testing.selection import Selection
from toyforge.toolchain.environment import BuildEnvironment

SKIP_SETTING = "the setting skip_tests"


@dataclass
class Session:
    environment: BuildEnvironment
    source: Path
    """The folder of the project's top CMakeLists.txt."""
    selection: Selection
    scratch: Path
    """A folder that lasts as long as the run."""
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
        """A selection that names no test is a wrong call, unless a failure may have hidden its tests."""
        run = TestRun(self.cases, list(dict.fromkeys(self.left_out)))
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
