"""Runs CMake and ninja quietly: a progress bar, a log file, and on failure the first real error."""

import os
import re
import signal
from collections.abc import Callable
from itertools import takewhile
from pathlib import Path

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import DISK_FULL_REMEDY, BuildError, FirstError
from toyforge.base.files import free_space
from toyforge.process.command import Command, Executor

_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")
_RELATIVE_PLACE = re.compile(r"^((?:In file included from )?)(\.\./[^:]+)(?=:\d)")

StepObserver = Callable[[int, int, str], None]

_OUT_OF_MEMORY = re.compile(r"^FAILED: \[code=137\]|^Killed$|command: Killed|Killed signal|LLVM ERROR: out of memory")
_ERROR = re.compile(r"(?:(.*?): )?(?:fatal )?error: (.*)")
_CMAKE_ERROR = re.compile(r"CMake Error(?: at (\S+))?[^:]*:(.*)")
_CMAKE_WARNING = re.compile(r"CMake (?:\w+ )?Warning")
_CONTEXT = ("In file included from ", "Included from ")
_DETAIL_LINES = 40
_BYTES_OF_A_FULL_DISK = 1_000_000


def run_logged(executor: Executor, command: Command, log: Path, title: str, on_step: StepObserver) -> list[str]:
    """Run `command`, appending to `log`. Return the lines that were not ninja's steps, or raise BuildError."""
    messages: list[str] = []
    failures: list[list[str]] = []
    in_failure = False
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8", buffering=1) as file:
        file.write(without_secrets(f"$ {command}\n"))

        def on_line(line: str) -> None:
            nonlocal in_failure
            # Compilers name a file as they were given it, and ccache gives it relative to the build folder.
            line = _RELATIVE_PLACE.sub(lambda found: found[1] + os.path.realpath(log.parent / found[2]), line)
            file.write(without_secrets(line) + "\n")
            if step := _STEP.fullmatch(line):
                in_failure = False
                on_step(int(step[1]), int(step[2]), step[3])
                return
            messages.append(line)
            if line.startswith(("FAILED: ", "ninja: ")):
                # What runs while ninja configures again speaks before ninja says FAILED, and is no job's output.
                in_failure = line.startswith("FAILED: ") and "build.ninja" not in line
                if in_failure:
                    failures.append([])
            if in_failure:
                failures[-1].append(line)

        status = executor.stream(command, on_line)

    if status:
        raise _explain(title, status, messages, failures, log)
    return messages


def show_steps(meter: console.Progress) -> StepObserver:
    return lambda done, total, description: meter.update(done, total, description.rpartition("/")[2])


def _explain(title: str, status: int, messages: list[str], jobs: list[list[str]], log: Path) -> BuildError:
    """Describe a failure. For each failed job, ninja has printed FAILED, the command, and what the command said."""
    outputs = [_from_first_error(job[2:]) or job[:1] for job in jobs] or [_from_first_error(messages)]
    reason, remedy = _diagnose(status, messages, jobs, log.parent)
    details = "\n".join(outputs[0][:_DETAIL_LINES])
    error = BuildError(f"{title} failed{reason}", remedy or f"The full log is {log}", details)
    error.first_errors = tuple(map(_first_error, filter(None, outputs)))
    error.log = log
    return error


def _from_first_error(lines: list[str]) -> list[str]:
    """Leave out the warnings before the first error, and CMake's after it. With no error to see, keep the end."""
    errors = (index for index, line in enumerate(lines) if _ERROR.match(line) or _CMAKE_ERROR.match(line))
    if (start := next(errors, None)) is None:
        return [line for line in lines[-_DETAIL_LINES:] if not line.startswith("-- ")]
    includers = list(takewhile(lambda line: line.startswith(_CONTEXT), reversed(lines[:start])))
    rest = takewhile(lambda line: not _CMAKE_WARNING.match(line), lines[start:])
    # Of a long way through headers, the start is in the user's own code.
    return [line for line in (*includers[::-1][:2], *rest) if not line.startswith("-- ")]


def _first_error(lines: list[str]) -> FirstError:
    for index, line in enumerate(lines):
        if found := _CMAKE_ERROR.match(line):
            paragraph = "\n".join([found[2], *lines[index + 1 :]]).strip().split("\n\n")[0].split("\nCall Stack")[0]
            return FirstError(found[1] or "", " ".join(paragraph.split()))
        if found := _ERROR.match(line):
            return FirstError(found[1] or "", found[2])
    return FirstError("", lines[-1])


def _diagnose(status: int, messages: list[str], jobs: list[list[str]], folder: Path) -> tuple[str, str]:
    """Recognise the failures that are the machine's or the toolchain's, and not the code's."""
    text = " ".join(" ".join(messages).split())
    # CMake does not pass on why it could not write.
    if re.search("No space left on device|quota exceeded", text) or free_space(folder) < _BYTES_OF_A_FULL_DISK:
        return ": the disk is full", DISK_FULL_REMEDY
    # ccache turns the signal that killed its compiler into this status, and says nothing.
    died_silently = any(len(job) == 2 and job[0].startswith("FAILED: [code=255]") for job in jobs)
    if status == 128 + signal.SIGKILL or died_silently or any(map(_OUT_OF_MEMORY.search, messages)):
        return (
            ": a job was killed, as the kernel does when it runs out of memory",
            "Run this again with fewer jobs (--jobs N or TOYFORGE_JOBS); finished work is kept.",
        )
    if "still dirty after 100 tries" in text:
        return ": a file is dated in the future", "Check the clock, and `touch` files that came from another machine."
    if re.search(r"The imported target \S+ references the file", text):
        return ": the toolchain has lost a file", "`toyforge doctor` says how to repair it."
    if lacking := re.search(r"(?:unable to find library|cannot find) -l((?:MLIR|LLVM)\w+)", text):
        remedy = "The project may be for another version of LLVM. `toyforge matrix` tries each that toyforge pins."
        return f": this LLVM has no library {lacking[1]}", remedy
    return "", ""
