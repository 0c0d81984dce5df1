"""The teacher's tests: which of them apply, whether they can be judged safely, and how they are run."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.text import with_plain_lines
from toyforge.container.sandbox import Limits, Sandboxes
from toyforge.process.command import command
from toyforge.project.testing.lit import ORDERS_NAME, Lit, case_of, orders_for
from toyforge.project.testing.results import Case, Outcome, TestRun
from toyforge.project.testing.selection import Selection
from toyforge.tutorial.grading.folders import Files, write_folder
from toyforge.tutorial.grading.judge.lit_format import SURVEY, VETTED
from toyforge.tutorial.grading.judge.places import JUDGE, PROGRAMS, STAGE

_SUITE_NAME = "toy"
_LIT = ("lit", "--workers=1")
# The mode of each folder that the judge writes to.
_WRITABLE = {JUDGE: 0o700, STAGE: 0o755}
_TESTS = JUDGE / "tests"
_JUDGES_CODE = Path(__file__).with_name("judge")
_SUFFIXES = (".toy", ".mlir")
_OTHER_CONFIGS = ("lit.cfg", "lit.cfg.py", "lit.site.cfg", "lit.site.cfg.py")
_SURVEY_LIMITS = Limits(seconds=120, memory_bytes=1_000_000_000, processes=64)


@dataclass(frozen=True)
class Suite:
    inputs: Mapping[Path, Path]
    """The host's folder for each one in a sandbox."""
    tests: list[str]
    """By their paths in the teacher's folder."""
    programs: Collection[str]
    """Those of a submission that the tests run."""

    def run(self, sandboxes: Sandboxes, limits: Limits, programs: Path) -> TestRun:
        """Run each test on the programs in this folder, in a sandbox of its own."""
        return TestRun([self._run_one(sandboxes, limits, programs, test) for test in self.tests])

    def _run_one(self, sandboxes: Sandboxes, limits: Limits, programs: Path, test: str) -> Case:
        """Go by lit's exit status, since a sandbox that has broken a limit gives up no record.

        lit runs as the sandbox's root, and the programs never do.
        """
        with sandboxes.open(limits, {**self.inputs, PROGRAMS: programs}, _WRITABLE) as sandbox:
            ended = sandbox.run(command(*_LIT, "--verbose", _TESTS / test, cwd=JUDGE))
        outcome = Outcome.PASSED if ended.has_succeeded else Outcome.FAILED
        return Case(_SUITE_NAME, test, outcome, reason=ended.breach, output=ended.output)


def read_tests(folder: Path) -> Files:
    """Return the tests and the files beside them. judge/lit.cfg takes the place of the folder's own."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder", "--tests takes a folder of .toy and .mlir files with RUN: lines.")
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and path.name not in _OTHER_CONFIGS and not any(part[0] == "." for part in name.parts):
            content = path.read_bytes()
            files[str(name)] = with_plain_lines(content, path) if path.suffix.lower() in _SUFFIXES else content
    if not _suffixes_of(files):
        raise UsageError(f"{folder} holds no .toy or .mlir file")
    return files


def prepare_suite(sandboxes: Sandboxes, files: Files, features: Collection[str], scratch: Path) -> Suite:
    """Write the suite's folders in `scratch`, and have the judge vet the tests that a chapter with `features` runs."""
    settings = f"features = {list(features)!r}\nsuffixes = {_suffixes_of(files)!r}\n"
    config = settings.encode() + (_JUDGES_CODE / "lit.cfg").read_bytes()
    code = {f"judge/{path.name}": path.read_bytes() for path in _JUDGES_CODE.glob("*.py")}
    inputs = {
        _TESTS: write_folder(scratch / "tests", {**files, "lit.cfg": config}),
        JUDGE / "code": write_folder(scratch / "code", code),
    }
    programs_by_test = _programs_by_test(_survey(sandboxes, inputs))
    return Suite(inputs, list(programs_by_test), {name for names in programs_by_test.values() for name in names})


def _suffixes_of(files: Files) -> list[str]:
    """Return the tests' suffixes as they are spelled, since lit heeds letter case."""
    return sorted({suffix for name in files if (suffix := PurePath(name).suffix).lower() in _SUFFIXES})


def _survey(sandboxes: Sandboxes, inputs: Mapping[Path, Path]) -> list[Case]:
    """Have the judge vet every test and run none. No folder is shared, so lit's orders and record pass through sh."""
    orders, records = orders_for(Selection(), _TESTS, JUDGE), JUDGE / "records"
    start = ("sh", "-c", 'printf %s "$1" > "$0"; shift; exec "$@"', JUDGE / ORDERS_NAME, orders)
    with sandboxes.open(_SURVEY_LIMITS, inputs, _WRITABLE) as sandbox:
        ended = sandbox.run(command(*start, *_LIT, f"--param={SURVEY}", _TESTS, cwd=JUDGE, env=Lit.variables(records)))
        record = None if ended.breach else sandbox.run(command("sh", "-c", 'cat "$0"/lit-*.json', records))
    tests = json.loads(record.output)["tests"] if record and record.has_succeeded else []
    if not tests:
        raise ToyforgeError("lit cannot read the tests", details=ended.breach or ended.output)
    return [case_of(test, _SUITE_NAME) for test in tests]


def _programs_by_test(survey: Iterable[Case]) -> dict[str, list[str]]:
    """Return the submitted programs that each applicable test runs, or refuse the suite."""
    programs_by_test: dict[str, list[str]] = {}
    left_out: list[str] = []
    refusals: list[str] = []
    for case in survey:
        name, output = str(PurePath(case.folder, case.name)), case.output.strip()
        if output.startswith(VETTED):
            programs_by_test[name] = output.removeprefix(VETTED).split()
        elif case.outcome is Outcome.SKIPPED:
            left_out.append(name)
        elif case.reason == "UNRESOLVED":
            refusals.append(f"cannot grade by {name}: {output.splitlines()[-1]}")
        else:
            refusals.append(f"cannot grade by {name}: a lit.local.cfg gives it another test format")
    if refusals:
        remedy = "docs/grading.md lists what a test may do. A file that is no test belongs in a folder named Inputs."
        raise UsageError("\n".join(refusals), remedy)
    if not programs_by_test:
        raise UsageError("every test REQUIRES something that this chapter lacks", "Choose another --chapter.")
    if left_out:
        console.warn(f"left out, since they require what this chapter lacks: {', '.join(left_out)}")
    return programs_by_test
