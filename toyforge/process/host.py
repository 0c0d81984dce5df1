"""Runs commands as children of this process."""

import os
import signal
import subprocess
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from toyforge.base.errors import ToyforgeError
from toyforge.process.command import Command, Finished, shell_status

# Everything else stays out, so that CXXFLAGS, LD_LIBRARY_PATH or an active conda environment cannot change a build.
_INHERITED = ("HOME", "PATH", "TERM", "NO_COLOR", "TMPDIR", "USER", "LOGNAME", "SSH_AUTH_SOCK")
_GRACE_SECONDS = 5

# Our end of the watchdog's stdin closes when we die, even by kill -9. A line instead means that the child has ended.
_WATCHDOG = 'read -r done || { kill -s TERM -- "$1"; kill -s CONT -- "$1"; }'


class Host:
    def __init__(self, environment: Mapping[str, str] | None = None) -> None:
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self._environment = inherited if environment is None else dict(environment)

    def capture(self, command: Command, timeout: float | None = None) -> Finished:
        with self._spawn(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            try:
                stdout, stderr = child.communicate(timeout=timeout)
            except subprocess.TimeoutExpired:
                os.killpg(child.pid, signal.SIGKILL)
                stdout, stderr = child.communicate()
                return Finished(_status(child), stdout, stderr, timed_out=True)
            return Finished(_status(child), stdout, stderr)

    def stream(self, command: Command, on_line: Callable[[str], None]) -> int:
        with self._spawn(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as child:
            for line in child.stdout or ():
                on_line(line.rstrip("\n"))
            return _status(child)

    def attach(self, command: Command) -> int:
        # Only our own process group may read the terminal.
        with self._spawn(command, own_group=False) as child:
            return _status(child)

    @contextmanager
    def _spawn(self, command: Command, own_group: bool = True, **streams: Any) -> Iterator[subprocess.Popen[str]]:
        try:
            child = subprocess.Popen(
                command.argv,
                cwd=command.cwd,
                env={**self._environment, **command.env},
                process_group=0 if own_group else None,
                encoding="utf-8",
                errors="replace",
                **streams,
            )
        except FileNotFoundError as error:
            raise ToyforgeError(f"{error.filename} was not found", "`toyforge doctor` shows what is missing.") from None
        target = -child.pid if own_group else child.pid
        with child, _watchdog(target):
            try:
                yield child
            finally:
                if child.poll() is None:
                    _stop(child, target)


@contextmanager
def _watchdog(target: int) -> Iterator[None]:
    argv = ["/bin/sh", "-c", _WATCHDOG, "toyforge-watchdog", str(target)]
    quiet = subprocess.DEVNULL
    watchdog = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    try:
        yield
    finally:
        watchdog.communicate(b"\n")


def _stop(child: subprocess.Popen[str], target: int) -> None:
    """Ask first, so that ninja ends its own jobs and removes their half-written outputs."""
    with suppress(ProcessLookupError):
        os.kill(target, signal.SIGTERM)
        os.kill(target, signal.SIGCONT)
        try:
            # The pipes close once the child's own children have gone as well.
            child.communicate(timeout=_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            os.kill(target, signal.SIGKILL)


def _status(child: subprocess.Popen[str]) -> int:
    return shell_status(child.wait())
