"""Runs CMake and ninja quietly: a progress bar, a log file, and on failure the first real error."""

import re
import signal
from collections.abc import Callable
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import DISK_FULL_REMEDY, BuildError
from toyforge.base.files import free_space
from toyforge.base.secrets import without_secrets
from toyforge.execution.command import Command, Executor

_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")
_OUT_OF_MEMORY = re.compile(r"^FAILED: \[code=137\]|^Killed$|command: Killed|Killed signal|LLVM ERROR: out of memory")
_DETAIL_LINES = 40
_BYTES_OF_A_FULL_DISK = 1_000_000

StepObserver = Callable[[int, int, str], None]


def run_logged(executor: Executor, command: Command, log: Path, title: str, on_step: StepObserver) -> list[str]:
    """Run `command`, appending to `log`. Return the lines that were not ninja's steps, or raise BuildError."""
    messages: list[str] = []
    failure: list[str] = []
    in_first_failure = False
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("a", encoding="utf-8", buffering=1) as file:
        file.write(without_secrets(f"$ {command}\n"))

        def on_line(line: str) -> None:
            nonlocal in_first_failure
            file.write(without_secrets(line) + "\n")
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
        is_a_job = failure and "build.ninja" not in failure[0]
        details = (failure[2:] or failure[:1]) if is_a_job else _from_first_error(messages)
        reason, remedy = _diagnose(status, messages, failure, log.parent)
        raise BuildError(
            f"{title} failed{reason}", remedy or f"The full log is {log}", "\n".join(details[:_DETAIL_LINES])
        )
    return messages


def show_steps(meter: console.Progress) -> StepObserver:
    return lambda done, total, description: meter.update(done, total, description.rpartition("/")[2])


def _diagnose(status: int, messages: list[str], failure: list[str], folder: Path) -> tuple[str, str]:
    """Recognise the failures that are the machine's and not the code's."""
    text = " ".join(" ".join(messages).split())
    # CMake does not pass on why it could not write.
    if re.search("No space left on device|quota exceeded", text) or free_space(folder) < _BYTES_OF_A_FULL_DISK:
        return ": the disk is full", DISK_FULL_REMEDY
    # ccache turns the signal that killed its compiler into this status, and says nothing.
    died_silently = len(failure) == 2 and failure[0].startswith("FAILED: [code=255]")
    if status == 128 + signal.SIGKILL or died_silently or any(map(_OUT_OF_MEMORY.search, messages)):
        return (
            ": a job was killed, as the kernel does when it runs out of memory",
            "Run this again with fewer jobs (--jobs N or TOYFORGE_JOBS); finished work is kept.",
        )
    if "still dirty after 100 tries" in text:
        return (
            ": a file is dated in the future",
            "Check this machine's clock, and `touch` files that came from another.",
        )
    if re.search(r"The imported target \S+ references the file", text):
        return ": the toolchain has lost a file", "`toyforge doctor` says how to repair it."
    return "", ""


def _from_first_error(lines: list[str]) -> list[str]:
    """What runs while ninja configures again speaks before ninja says FAILED, and so does the generator."""
    starts = (index for index, line in enumerate(lines) if line.startswith(("CMake Error", "error: ")))
    return [line for line in lines[next(starts, -_DETAIL_LINES) :] if not line.startswith("-- ")]
