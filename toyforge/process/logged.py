"""Runs CMake and ninja quietly: a progress bar, a log file, and on failure the first real error."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from toyforge.base import console
from toyforge.base.secrets import without_secrets
from toyforge.process.command import Command, Executor
from toyforge.process.failures import explain

_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")
_RELATIVE_PLACE = re.compile(r"^((?:In file included from )?)(\.\./[^:]+)(?=:\d)")

StepObserver = Callable[[int, int, str], None]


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
        raise explain(title, status, messages, failures, log)
    return messages


def show_steps(meter: console.Progress) -> StepObserver:
    return lambda done, total, description: meter.update(done, total, description.rpartition("/")[2])
