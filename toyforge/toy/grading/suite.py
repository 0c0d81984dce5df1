"""The teacher's tests: which of them apply, and the folders that lit and a submission see of them."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.execution.command import command
from toyforge.execution.sandbox import Limits, Sandboxes
from toyforge.toy.grading.folders import Files, with_plain_lines, write_folder

# The scripts in judge/ name these too.
TESTS = Path("/tests")
SCRATCH = Path("/scratch")
JUDGE = Path("/judge")

_SCRIPTS = Path(__file__).with_name("judge")
_SUFFIXES = (".toy", ".mlir")
_OTHER_CONFIGS = ("lit.cfg", "lit.cfg.py", "lit.site.cfg", "lit.site.cfg.py")
_RUN_LINE = re.compile(rb"(?:RUN|DEFINE):(.*)")
_PREFIX_OPTION = re.compile(rb"""-check-prefix(?:es)?[= ]+["']?([\w,-]+)""")
_SURVEY_LIMITS = Limits(seconds=120, memory_bytes=1_000_000_000, processes=64)


@dataclass(frozen=True)
class Suite:
    inputs: Mapping[Path, Path]
    """The host's folder for each one in a sandbox."""
    tests: list[str]
    """By their paths in the teacher's folder."""
    commands: str
    """The RUN lines of them all."""

    def uses(self, program: str) -> bool:
        return bool(re.search(rf"(?<![\w-]){re.escape(program)}(?![\w-])", self.commands))


def read_tests(folder: Path) -> Files:
    """Return the tests and the files beside them. judge/lit.cfg takes the place of the folder's own."""
    if not folder.is_dir():
        raise UsageError(f"{folder} is not a folder", "--tests takes a folder of .toy and .mlir files with RUN: lines.")
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if path.is_file() and path.name not in _OTHER_CONFIGS and not any(part[0] == "." for part in name.parts):
            content = path.read_bytes()
            files[str(name)] = with_plain_lines(content) if path.suffix in _SUFFIXES else content
    if not any(name.endswith(_SUFFIXES) for name in files):
        raise UsageError(f"{folder} holds no .toy or .mlir file")
    return files


def prepare_suite(sandboxes: Sandboxes, files: Files, features: Collection[str], scratch: Path) -> Suite:
    """Write the suite's folders in `scratch`, and have lit say which tests a chapter with these features runs."""
    config = f"features = {list(features)!r}\n".encode() + (_SCRIPTS / "lit.cfg").read_bytes()
    submitted = (_SCRIPTS / "submitted.sh").read_bytes()
    programs = {"toyc": submitted, "toy-opt": submitted, "FileCheck": (_SCRIPTS / "filecheck.sh").read_bytes()}
    inputs = {
        TESTS: write_folder(scratch / "tests", {**without_patterns(files), "lit.cfg": config}),
        JUDGE / "tests": write_folder(scratch / "whole-tests", files),
        JUDGE / "bin": write_folder(scratch / "judge", programs),
    }
    tests = _applicable_tests(sandboxes, inputs)
    commands = b"\n".join(line for name in tests for line in _RUN_LINE.findall(files[name]))
    return Suite(inputs, tests, commands.decode(errors="replace"))


def without_patterns(files: Files) -> Files:
    """Cut FileCheck's patterns out, since a compiler could print those that it finds in its input. Lines stay."""
    commands = b"\n".join(line for content in files.values() for line in _RUN_LINE.findall(content))
    prefixes = {b"CHECK", *(each for option in _PREFIX_OPTION.findall(commands) for each in option.split(b","))}
    names = b"|".join(map(re.escape, filter(None, prefixes)))
    pattern = re.compile(rb"(?<![\w-])(?:" + names + rb")(?:-[A-Z]+(?:-\d+)?)?(?:\{LITERAL\})?:.*")

    def cut(content: bytes) -> bytes:
        # FileCheck reads the patterns of a split file from its parts.
        if any(b"split-file" in line for line in _RUN_LINE.findall(content)):
            return content
        return b"\n".join(line if _RUN_LINE.search(line) else pattern.sub(b"", line) for line in content.split(b"\n"))

    return {name: cut(content) for name, content in files.items()}


def _applicable_tests(sandboxes: Sandboxes, inputs: Mapping[Path, Path]) -> list[str]:
    report = SCRATCH / "report.json"
    with sandboxes.open(_SURVEY_LIMITS, {TESTS: inputs[TESTS]}, {SCRATCH: 0o777}) as sandbox:
        survey = sandbox.run(command("lit", "--no-execute", "--workers=1", f"--output={report}", TESTS))
        found = sandbox.run(command("cat", report))
    if not found.has_succeeded:
        raise ToyforgeError("lit cannot read the tests", details=survey.output)
    tests: list[str] = []
    left_out: list[str] = []
    for result in sorted(json.loads(found.output)["tests"], key=lambda result: result["name"]):
        name = result["name"].partition(" :: ")[2]
        if result["code"] == "UNRESOLVED":
            why = result["output"].strip().splitlines()[-1]
            raise UsageError(
                f"lit cannot run {name}: {why}", "A file that is no test belongs in a folder named Inputs."
            )
        (left_out if result["code"] == "UNSUPPORTED" else tests).append(name)
    if not tests:
        raise UsageError("every test REQUIRES something that this chapter lacks", "Choose another --chapter.")
    if left_out:
        console.warn(f"left out, since they require what this chapter lacks: {', '.join(left_out)}")
    return tests
