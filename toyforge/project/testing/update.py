"""Mends the CHECK lines of the tests that fail, from what their tools really print."""

import codecs
import difflib
import os
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from toyforge.base import console
from toyforge.base.file_locks import temporary_folder
from toyforge.base.files import write_if_changed
from toyforge.check_lines.directives import Options, Unmendable, lines_of
from toyforge.check_lines.run_lines import RunLine, mended_for_all
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.testing.captures import CapturedTest, CheckCall
from toyforge.project.testing.results import TestRun
from toyforge.project.testing.selection import Selection
from toyforge.project.trees import OWN_FOLDER
from toyforge.toolchain.environment import BuildEnvironment

_CRASH = re.compile(r"Stack dump:|PLEASE submit a bug report|LLVM ERROR|ERROR: \w+Sanitizer|Traceback \(most recent")
_ERROR = re.compile(r"(?m)(?:^|:\d+: |\| |^[\w.+-]+: )error: (.*)")
_COMMAND = re.compile(r"(?m)^(?:# executed command: |\+ |# RUN: |RUN: at line ).*(?:\n(?![#+]|RUN:).*)?")


def update_tests(project: Project, selection: Selection, show_diff: Callable[[str], None]) -> TestRun:
    """Return the run that follows the edits. A file is as it was unless all of its tests then pass."""
    captured = project.run_tests(replace(selection, is_capturing=True)).captured
    with open_environment(project) as environment:
        edits = _edits(project, environment, captured)
    originals = {file: file.read_bytes() for file in edits}
    confirmed: set[Path] = set()
    try:
        for file, content in edits.items():
            write_if_changed(file, content)
        run = project.run_tests(selection)
        failed = {case.file.resolve() for case in run.failures if case.file}
        confirmed = edits.keys() - {call.file for test in captured if test.file in failed for call in test.calls}
    finally:
        for file in edits.keys() - confirmed:
            write_if_changed(file, originals[file])
    for file in edits:
        if file in confirmed:
            show_diff(_diff(file, originals[file], edits[file]))
        else:
            _leave(file, "it fails even with new checks")
    console.say(f"Updated {len(confirmed)} {'file' if len(confirmed) == 1 else 'files'}")
    return run


def _edits(project: Project, environment: BuildEnvironment, tests: Sequence[CapturedTest]) -> dict[Path, bytes]:
    edits = {}
    with temporary_folder(project.tree(environment) / OWN_FOLDER, "scratch-") as scratch:
        for file in dict.fromkeys(call.file for test in tests for call in test.calls if call.has_failed):
            users = [test for test in tests if any(call.file == file for call in test.calls)]
            calls = [call for test in users for call in test.calls if call.file == file]
            try:
                if not _is_a_source(project, file):
                    raise Unmendable("it is not one of the project's own files")
                original = file.read_bytes()
                text = original.removeprefix(codecs.BOM_UTF8).decode(errors="surrogateescape")
                _require_sound(users, text)
                runs = [
                    RunLine(Options.parse(call.options), call.output, partial(_holds, environment, scratch, call))
                    for call in calls
                ]
                text = _without_folder(file.parent, mended_for_all(text, runs), text)
            except Unmendable as reason:
                _leave(file, str(reason))
            else:
                bom = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
                edits[file] = bom + text.encode(errors="surrogateescape")
    return edits


def _is_a_source(project: Project, file: Path) -> bool:
    is_generated = file.is_relative_to((project.workspace.build / "trees").resolve())
    return file.is_file() and file.is_relative_to(project.code_root.resolve()) and not is_generated


def _require_sound(tests: Iterable[CapturedTest], text: str) -> None:
    """A test may expect an error, but then it names that already."""
    for test in tests:
        said = "\n".join([_COMMAND.sub("", test.output), *(call.output for call in test.calls if call.has_failed)])
        if _CRASH.search(said):
            raise Unmendable("the tool has crashed")
        errors = (each for each in _ERROR.findall(said) if not each.startswith("command failed with exit status"))
        if error := next((each for each in errors if each.strip() not in text), None):
            raise Unmendable(f"the tool has printed an error: {error}")
        if test.has_failed:
            raise Unmendable("a command other than FileCheck has failed")


def _without_folder(folder: Path, text: str, original: str) -> str:
    """The folder of a clone must not get into a new check."""
    kept = set(lines_of(original))
    return "".join(line if line in kept else line.replace(f"{folder}/", "{{.*}}") for line in lines_of(text))


def _holds(environment: BuildEnvironment, scratch: Path, call: CheckCall, text: str) -> bool:
    (scratch / "checks").write_bytes(text.encode(errors="surrogateescape"))
    (scratch / "output").write_text(call.output, encoding="utf-8")
    argv = ("FileCheck", "checks", "--input-file=output", *dict.fromkeys(call.options))
    return not environment.executor.capture(environment.command(*argv, cwd=scratch)).status


def _leave(file: Path, reason: str) -> None:
    console.warn(f"{os.path.relpath(file)} is left as it was: {reason}")


def _diff(file: Path, before: bytes, after: bytes) -> str:
    old, new = (content.decode(errors="replace").splitlines() for content in (before, after))
    name = os.path.relpath(file)
    return "\n".join(difflib.unified_diff(old, new, name, name, lineterm=""))
