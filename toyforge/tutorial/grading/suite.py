"""The teacher's tests: which of them apply, whether they can be judged safely, and the folders that the judge gets."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePath

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.text import with_plain_lines
from toyforge.container.sandbox import Limits, Sandboxes
from toyforge.process.command import Command, command
from toyforge.tutorial.grading.folders import Files, write_folder
from toyforge.tutorial.grading.judge.lit_format import VETTED
from toyforge.tutorial.grading.judge.places import JUDGE, STAGE

WRITABLE = {JUDGE: 0o700, STAGE: 0o755}
"""The mode of each folder that the judge writes to."""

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
    programs_by_test = _survey(sandboxes, inputs)
    return Suite(inputs, list(programs_by_test), {name for names in programs_by_test.values() for name in names})


def lit_command(test: str, *options: str) -> Command:
    return command("lit", "--workers=1", *options, _TESTS / test, cwd=JUDGE)


def _suffixes_of(files: Files) -> list[str]:
    """Return the tests' suffixes as they are spelled, since lit heeds letter case."""
    return sorted({suffix for name in files if (suffix := PurePath(name).suffix).lower() in _SUFFIXES})


def _survey(sandboxes: Sandboxes, inputs: Mapping[Path, Path]) -> dict[str, list[str]]:
    """Return the submitted programs that each applicable test runs."""
    report = JUDGE / "report.json"
    with sandboxes.open(_SURVEY_LIMITS, inputs, WRITABLE) as sandbox:
        survey = sandbox.run(lit_command(".", "--no-execute", f"--output={report}"))
        found = sandbox.run(command("cat", report))
    if not found.has_succeeded:
        raise ToyforgeError("lit cannot read the tests", details=survey.output)
    programs_by_test: dict[str, list[str]] = {}
    left_out: list[str] = []
    refusals: list[str] = []
    for result in sorted(json.loads(found.output)["tests"], key=lambda result: result["name"]):
        name, output = result["name"].partition(" :: ")[2], result["output"].strip()
        if result["code"] == "UNSUPPORTED":
            left_out.append(name)
        elif output.startswith(VETTED):
            programs_by_test[name] = output.removeprefix(VETTED).split()
        else:
            why = output.splitlines()[-1] if output else "a lit.local.cfg gives it another test format"
            refusals.append(f"cannot grade by {name}: {why}")
    if refusals:
        remedy = "docs/grading.md lists what a test may do. A file that is no test belongs in a folder named Inputs."
        raise UsageError("\n".join(refusals), remedy)
    if not programs_by_test:
        raise UsageError("every test REQUIRES something that this chapter lacks", "Choose another --chapter.")
    if left_out:
        console.warn(f"left out, since they require what this chapter lacks: {', '.join(left_out)}")
    return programs_by_test
