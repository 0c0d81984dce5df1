"""The runner for GoogleTest's programs. It also shares their tests out among the commands that start them."""

import json
import mmap
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from toyforge.base.errors import ToyforgeError
from toyforge.project.shell import Call
from toyforge.project.targets import Target
from toyforge.project.testing.lit import HandedOver
from toyforge.project.testing.results import Case, Outcome, counted_once, from_status
from toyforge.project.testing.runner import Runner, Session

_SECONDS_TO_LIST = 300
# A program has the first if gtest is linked into it, and the second if gtest is a shared library.
_SIGNS = (b"gtest_list_tests", b"MakeAndRegisterTestInfo")
_REPORT_NUMBER = re.compile(r"_\d+$")


def holds_tests(program: Path) -> bool:
    """A program may have gtest in its link line, through a library, and make no use of it."""
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(sign) >= 0 for sign in _SIGNS)


@dataclass(frozen=True)
class Share:
    """The tests of one program that one command is to run."""

    program: Path
    names: Sequence[str]
    is_all: bool
    """Whether the command runs just these as it stands."""
    reports_here: bool = True
    """False if the command has a --gtest_output of its own."""

    @property
    def filter(self) -> str:
        return ":".join(self.names)


@dataclass
class Gtest(Runner):
    session: Session
    programs: Mapping[Path, Target]
    handed_over: Sequence[HandedOver]
    """Lit adds to these as it runs."""
    _words: Sequence[str] = ()
    _listings: dict[tuple[str, ...], dict[str, Path | None] | None] = field(default_factory=dict)
    _reached: set[tuple[Path, str]] = field(default_factory=set)
    _taken: set[tuple[Path, str, str]] = field(default_factory=set)
    _reported: set[tuple[str, str]] = field(default_factory=set)
    _unlisted: set[Path] = field(default_factory=set)

    def needs(self) -> list[str]:
        """Without a test target, every program has been built already, to learn whether it has tests."""
        return [each.file for each in self.programs.values() if each.name == self.session.test_target]

    @property
    def has_tests(self) -> bool:
        return bool(self.programs)

    def prepare(self, words: Sequence[str]) -> None:
        self._words = words

    def run(self) -> None:
        self._run_handed_over()
        self._run_the_rest()

    def outside_the_test_target(self) -> list[str]:
        started = {program.name for program, _ in self._reached} | {suite for suite, _ in self._reported}
        return [program.name for program in self.programs if program.name not in started]

    @staticmethod
    def variables(place: Path) -> dict[str, str]:
        return {"GTEST_OUTPUT": f"json:{place}/gtest/"}

    def share_of(self, call: Call, alias: str | None = None) -> Share | None:
        """Give a command those of its tests that are wanted, and that no command with the same setup has been given.

        `alias` is another name for all of them. Return None if the program cannot list its tests.
        """
        if (listing := self._list(call)) is None:
            self._unlisted.add(call.program)
            return None
        own = self._own_tests(call, listing)
        self._reached.update((call.program, name) for name in own)
        setup = _setup(call)
        fresh = [name for name in own if (call.program, setup, name) not in self._taken]
        names = self._wanted(call.program, fresh, listing, alias)
        self._taken.update((call.program, setup, name) for name in names)
        return Share(call.program, names, names == own, _flag(call, "output") is None)

    def pass_over(self, call: Call) -> None:
        """Note the tests of a command that is disabled or judged as a whole, so that nothing else runs them."""
        own = self._own_tests(call, self._list(call) or {})
        self._reached.update((call.program, name) for name in own)
        # Another command could only report these as disabled once more.
        self._taken.update((call.program, _setup(call), name) for name in own if "DISABLED_" in name)

    def narrowing(self, programs: Iterable[Path]) -> dict[str, str]:
        """Return what has a script run only the selected tests of these programs, or nothing if there are none."""
        listings = {program: self._list(Call(program, (), self.session.tree)) or {} for program in programs}
        names = [name for program, found in listings.items() for name in self._wanted(program, list(found), found)]
        return {"GTEST_FILTER": ":".join(names)} if names else {}

    def read(self, place: Path, shares: Sequence[Share] = ()) -> list[Case] | None:
        """Return the tests that were reported to this place, or None if none was expected or reported."""
        reports = sorted(place.glob("gtest/*.json"))
        cases = [case for path in reports for case in self._cases(path)]
        self._reported.update((case.suite, case.name) for case in cases)
        expected = [share for share in shares if share.names and share.reports_here]
        for share in expected:
            suite = share.program.name
            if not any(self._program_of(path) == suite for path in reports):
                cases.append(Case(suite, share.names[0], Outcome.FAILED, "the program ended before its report"))
                continue
            missing = (name for name in share.names if (suite, name) not in self._reported)
            self.session.left_out += [("gtest's options", f"{suite} :: {name}") for name in missing]
        return cases if reports or expected else None

    def _run_handed_over(self) -> None:
        for each in self.handed_over:
            # Lit's parameters decide whether two suites run a program alike, and its usual variables do not.
            call = Call(Path(each.program), (), Path(each.cwd), each.params, launch=(each.argv, each.variables))
            limit = ["timeout", "--kill-after=5", str(each.time_limit)] if each.time_limit else []
            self._run(call, self.share_of(call), [*limit, *each.argv], each.variables)

    def _run_the_rest(self) -> None:
        """Run the tests that nothing has registered."""
        for program in self._standing_alone():
            call = Call(program, (), program.parent)
            if program in self._unlisted:
                continue
            share = None
            if (listing := self._list(call)) is not None:
                names = self._wanted(program, self._not_reached(program, listing), listing)
                share = Share(program, names, len(names) == len(listing))
            self._run(call, share, [str(program), *self._words], {})

    def _standing_alone(self) -> list[Path]:
        """Return the programs that run whether or not anything has registered them."""
        return [path for path, each in self.programs.items() if self.session.test_target in (None, each.name)]

    def _sources_of(self, program: Path) -> Sequence[Path]:
        return self.programs[program].sources if program in self.programs else ()

    def _not_reached(self, program: Path, names: Iterable[str]) -> list[str]:
        return [
            name
            for name in names
            if (program, name) not in self._reached and (program.name, name) not in self._reported
        ]

    def _run(self, call: Call, share: Share | None, argv: Sequence[str], variables: Mapping[str, str]) -> None:
        session, name = self.session, call.program.name
        if not (share.names if share else session.wants([name], self._sources_of(call.program))):
            return
        place = session.new_place()
        narrowing = {"GTEST_FILTER": share.filter} if share and not share.is_all else {}
        status = session.run(argv, call.cwd, {**variables, **self.variables(place), **narrowing})
        session.cases += counted_once(from_status("gtest", name, status), self.read(place, [share] if share else []))

    def _wanted(
        self, program: Path, names: Sequence[str], files: Mapping[str, Path | None], alias: str | None = None
    ) -> list[str]:
        def is_wanted(name: str) -> bool:
            file = files[name]
            known_as = [f"{program.name} :: {name}", name, *([alias] if alias else [])]
            return self.session.wants(known_as, [file] if file else self._sources_of(program))

        return list(filter(is_wanted, names))

    def _own_tests(self, call: Call, listing: Mapping[str, object]) -> list[str]:
        """Return the tests that pass the command's own filter, which reads `A.*:B.*-A.Slow`."""
        text = _flag(call, "filter") or call.variables.get("GTEST_FILTER", "*")
        if text in listing:
            return [text]
        wanted, _, unwanted = text.partition("-")

        def is_among(name: str, patterns: str) -> bool:
            return any(fnmatchcase(name, pattern) for pattern in patterns.split(":"))

        return [name for name in listing if is_among(name, wanted or "*") and not is_among(name, unwanted)]

    def _list(self, call: Call) -> dict[str, Path | None] | None:
        """Return the source file of each of the program's tests."""
        if not call.program.exists():
            return None
        argv, variables = call.launch or ([str(call.program), *call.plain_arguments], call.variables)
        if tuple(argv) not in self._listings:
            report = self.session.new_place()
            flags = ["--gtest_list_tests", "--gtest_filter=*", f"--gtest_output=json:{report}.json"]
            # A listing is no part of the user's profile.
            variables = {**variables, "LLVM_PROFILE_FILE": f"{report}.profraw"}
            cwd = call.cwd if call.cwd.is_dir() else self.session.tree
            self.session.ask([*argv, *flags], cwd, variables, _SECONDS_TO_LIST)
            listed = report.with_suffix(".json")
            self._listings[tuple(argv)] = (
                {name: self._file_of(test) for name, test in _tests_in(listed)} if listed.exists() else None
            )
        return self._listings[tuple(argv)]

    def _file_of(self, test: dict[str, Any]) -> Path | None:
        """The compiler ran in the tree, and may have been given a path from there."""
        file = Path(os.path.normpath(self.session.tree / test.get("file", "")))
        return file if file.is_file() else None

    def _program_of(self, report: Path) -> str:
        """gtest names a report after its program, and numbers the later ones."""
        known = {program.name for program in self.programs} | {program.name for program, _ in self._reached}
        return report.stem if report.stem in known else _REPORT_NUMBER.sub("", report.stem)

    def _cases(self, report: Path) -> Iterator[Case]:
        suite = self._program_of(report)
        for name, test in _tests_in(report):
            if "status" not in test:  # A script has only listed it.
                continue
            failures = "\n".join(each["failure"] for each in test.get("failures", ()))
            if failures:
                outcome, reason = Outcome.FAILED, failures.partition("\n")[0]
            elif test["status"] == "RUN" and test.get("result", "COMPLETED") == "COMPLETED":
                outcome, reason = Outcome.PASSED, ""
            else:
                outcome, reason = Outcome.SKIPPED, "skipped" if test["status"] == "RUN" else "disabled"
            seconds = float(test["time"].rstrip("s"))
            yield Case(suite, name, outcome, reason, failures, seconds, file=self._file_of(test))


def _tests_in(report: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        # gtest copies the bytes of a message into its report as they are.
        suites = json.loads(report.read_text(encoding="utf-8", errors="replace"), strict=False)["testsuites"]
    except ValueError as error:
        raise ToyforgeError(f"a gtest program has written a damaged report, {report.name}: {error}") from None
    for suite in suites:
        # A failure outside of any test, as in SetUpTestSuite, has no name.
        yield from ((f"{suite['name']}.{test.get('name', '')}", test) for test in suite["testsuite"])


def _setup(call: Call) -> str:
    """Return what tells two runs of one test apart."""
    return repr((call.plain_arguments, sorted(call.variables.items())))


def _flag(call: Call, name: str) -> str | None:
    start = f"--gtest_{name}="
    return next((word.removeprefix(start) for word in reversed(call.arguments) if word.startswith(start)), None)
