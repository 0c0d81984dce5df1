"""A command as plain data, and the protocol of whatever runs it."""

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Command:
    argv: tuple[str, ...]
    cwd: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    """Added to the executor's own small environment."""

    def __str__(self) -> str:
        return shlex.join(self.argv)


def command(*argv: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None) -> Command:
    return Command(tuple(map(str, argv)), cwd, env or {})


def shell_status(code: int) -> int:
    """Turn the return code of `subprocess`, which is negative for a signal, into a shell's."""
    return 128 - code if code < 0 else code


@dataclass(frozen=True)
class Finished:
    status: int
    """As a shell gives it: 128 + N for signal N."""
    stdout: str
    stderr: str
    timed_out: bool = False


class Executor(Protocol):
    """Runs commands. No child outlives its call, however the call or toyforge itself ends."""

    def capture(self, command: Command, timeout: float | None = None) -> Finished:
        """Run without input, and keep both output streams. Safe to call from several threads."""

    def stream(self, command: Command, on_line: Callable[[str], None]) -> int:
        """Run without input, and hand over each line of the merged output streams."""

    def attach(self, command: Command) -> int:
        """Run on toyforge's own stdin, stdout and stderr."""
