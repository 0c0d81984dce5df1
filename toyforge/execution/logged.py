"""Runs CMake and ninja quietly: a progress bar, a log file, and on failure the first real error."""

import re
import signal
from collections.abc import Callable
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import DISK_FULL_REMEDY, BuildError
from toyforge.execution.command import Command, Executor

_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")
_OUT_OF_MEMORY = re.compile(r"^FAILED: \[code=137\]|^Killed$|command: Killed|Killed signal|LLVM ERROR: out of memory")
_DETAIL_LINES = 40

StepObserver = Callable[[int, int, str], None]


def run_logged(executor: Executor, command: Command, log: Path, title: str, on_step: StepObserver) -> list[str]:
    """Run `command`, appending to `log`. Return the lines that were not ninja's steps, or raise BuildError."""
    messages: list[str] = []
    failure: list[str] = []
    in_first_failure = False
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8", buffering=1) as file:
        file.write(f"$ {command}\n")

        def on_line(line: str) -> None:
            nonlocal in_first_failure
            file.write(line + "\n")
            if step := _STEP.fullmatch(line):
                in_first_failure = False
                on_step(int(step[1]), int(step[2]), step[3])
                return
            messages.append(line)
            if line.startswith(("FAILED: ", "ninja: ")):
                in_first_failure = line.startswith("FAILED: ") and not failure
            if in_first_failure:
                failure.append(line)

        status = executor.stream(command, on_line)

    if status:
        # Ninja prints FAILED, then the command, then what the command said.
        details = failure[2:] or failure[:1] or _from_first_cmake_error(messages)
        reason, remedy = _diagnose(status, messages)
        raise BuildError(
            f"{title} failed{reason}", remedy or f"The full log is {log}", "\n".join(details[:_DETAIL_LINES])
        )
    return messages


def show_steps(meter: console.Progress) -> StepObserver:
    return lambda done, total, description: meter.update(done, total, description.rpartition("/")[2])


def _diagnose(status: int, messages: list[str]) -> tuple[str, str]:
    """Recognise the failures that are the machine's and not the code's."""
    if any("No space left on device" in line for line in messages):
        return ": the disk is full", DISK_FULL_REMEDY
    if status == 128 + signal.SIGKILL or any(_OUT_OF_MEMORY.search(line) for line in messages):
        return (
            ": a job was killed, as the kernel does when it runs out of memory",
            "Run this again with fewer jobs (--jobs N or TOYFORGE_JOBS); finished work is kept.",
        )
    return "", ""


def _from_first_cmake_error(lines: list[str]) -> list[str]:
    starts = (index for index, line in enumerate(lines) if line.startswith("CMake Error"))
    return [line for line in lines[next(starts, -_DETAIL_LINES) :] if not line.startswith("-- ")]
