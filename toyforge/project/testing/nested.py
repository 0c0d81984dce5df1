"""Steers and reads the lit and the gtest programs that a target's command or a ctest test starts, at any depth."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.project.shell import Call
from toyforge.project.testing.command_kinds import CommandReader
from toyforge.project.testing.gtest import Gtest, Share
from toyforge.project.testing.lit import Lit, Mode
from toyforge.project.testing.results import Case, together
from toyforge.project.testing.runner import Session


@dataclass(frozen=True)
class NestedRunners:
    session: Session
    reader: CommandReader
    lit: Lit
    gtest: Gtest

    def variables(self, place: Path, mode: Mode = "usual") -> dict[str, str]:
        """Return the variables under which both report to this place."""
        return self.lit.variables(place, mode) | self.gtest.variables(place)

    def read(self, place: Path, shares: Sequence[Share] = ()) -> list[Case] | None:
        """Return the tests that were reported to this place, or None if no runner was started."""
        return together(self.lit.read(place), self.gtest.read(place, shares))

    def wants(self, names: Sequence[str], calls: Sequence[Call], defined_in: Sequence[Path]) -> bool:
        """For --path, a command's files are its CMakeLists.txt, those that it names, and its program's sources."""
        files = list(defined_in)
        for call in calls if self.session.selection.paths else ():
            target = self.reader.built.get(call.program)
            files += [*call.files, *(target.sources if target else ())]
        return self.session.wants(names, files)

    def narrowing(self, name: str, calls: Sequence[Call], defined_in: Sequence[Path]) -> dict[str, str] | None:
        """Return the variables with which a command runs only what is selected, or None if it is not to run."""
        selection = self.session.selection
        if not selection.is_narrowed and not selection.skipped:
            return {}
        programs = list(self.reader.named_among(self.gtest.programs, calls))
        narrowing = self.gtest.narrowing(programs)
        if narrowing or self.reader.may_start_lit(calls):
            return {"GTEST_FILTER": "-*", **narrowing} if programs else {}
        return {} if self.wants([name], calls, defined_in) else None

    def pass_over(self, calls: Sequence[Call]) -> None:
        """Keep the tests of these commands from being run as tests that nothing has registered."""
        for call in calls:
            if call.is_lit:
                self.lit.pass_over(call.files)
            elif call.program in self.gtest.programs:
                self.gtest.pass_over(call)
