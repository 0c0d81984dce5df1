"""Limits a container's time in a way that does not depend on how busy the machine is."""

import threading
from contextlib import suppress
from typing import Self

from toyforge.base.errors import EngineError
from toyforge.container import engine

_SECONDS_BETWEEN_LOOKS = 0.5
_NANOSECONDS = 1e9
# Waiting for a busy disk looks the same as some ways to wait for ever. So it counts, but hardly.
_WEIGHT_OF_DISK_WAIT = 0.02


class TimeLimit:
    """Kills the container once it has used `seconds` of CPU time within the block, or has slept for as long.

    A thread that waits for a core is not asleep, so other work on the machine adds to neither count.
    """

    def __init__(self, client: engine.Client, container_id: str, seconds: int) -> None:
        self.breach = ""
        self._client = client
        self._container_id = container_id
        self._seconds = seconds
        self._used_before = self._cpu_seconds()
        # An engine that cannot tell one of the two must fail now, and not leave a command without its limit.
        self._how_asleep()
        if not self._used_before:
            raise EngineError("this Docker engine does not count a container's CPU time", "It needs the CPU's cgroup.")
        self._has_ended = threading.Event()
        self._watcher = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._watcher.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._has_ended.set()
        self._watcher.join()

    def check_cpu_time(self) -> None:
        """Call this at the end too, so that the result does not depend on when the last look was."""
        if self._cpu_seconds() - self._used_before > self._seconds:
            self.breach = f"timed out after {self._seconds} s"

    def _watch(self) -> None:
        slept = 0.0
        while not self._has_ended.wait(_SECONDS_BETWEEN_LOOKS):
            # If the engine has failed, the command that is being watched says so.
            with suppress(EngineError), engine.engine_errors("timing a command"):
                self.check_cpu_time()
                slept += _SECONDS_BETWEEN_LOOKS * self._how_asleep()
                if slept > self._seconds:
                    self.breach = f"timed out after {self._seconds} s of waiting"
                if self.breach:
                    self._client.kill(self._container_id)
                    return

    def _cpu_seconds(self) -> float:
        """The container's cgroup counts all its processes, also those that have ended."""
        with engine.engine_errors("timing a command"):
            stats = self._client.stats(self._container_id, stream=False, one_shot=True)
        return float(stats["cpu_stats"]["cpu_usage"]["total_usage"] / _NANOSECONDS)

    def _how_asleep(self) -> float:
        threads = self._client.top(self._container_id, ps_args="-Lo pid,stat")["Processes"] or []
        states = {state[0] for _, state in threads}
        # The container's own process alone means that the engine has yet to start the command, or to report its end.
        if "R" in states or len(threads) < 2:
            return 0
        return _WEIGHT_OF_DISK_WAIT if "D" in states else 1
