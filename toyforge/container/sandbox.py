"""A container for code that is not trusted: no network, no writable file of the host's, and limits."""

import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO

import docker.types

from toyforge.base import console
from toyforge.base.errors import EngineError
from toyforge.container import engine
from toyforge.container.executor import Container, start_container
from toyforge.container.mounts import Mount
from toyforge.container.time_limit import TimeLimit
from toyforge.process.command import Command, command

_AS_NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")
_OUTPUT_BYTES = 4_000_000
# The kernel's counts of what it has refused: memory under cgroup 2 and cgroup 1, then processes under both.
_COUNTERS = ("memory.events", "memory/memory.oom_control", "pids.events", "pids/pids.events")


@dataclass(frozen=True)
class Limits:
    seconds: int
    """For each command: its CPU time, and apart from that the time for which it may only wait."""
    memory_bytes: int
    """For all processes and the files that they write, together."""
    processes: int
    """Threads count too."""


@dataclass(frozen=True)
class Ended:
    has_succeeded: bool
    output: str = ""
    breach: str = ""
    """The limit that ended a failed command, if one did, in words."""


class _TooMuchOutputError(Exception):
    pass


class Sandbox:
    """Commands run as a root that can do little but change its user. After a breach, run no other."""

    def __init__(self, client: engine.Client, container: Container, limits: Limits) -> None:
        self._client = client
        self._container = container
        self._limits = limits

    def run(self, command: Command) -> Ended:
        """Run a command, and keep its merged output."""
        output = io.BytesIO()
        ended = self.save_output(command, output, _OUTPUT_BYTES)
        return replace(ended, output=output.getvalue().decode(errors="replace"))

    def save_output(self, command: Command, file: BinaryIO, most_bytes: int) -> Ended:
        """Run a command, and write its merged output to a new file. The time and the count are kept outside."""

        def on_data(data: bytes) -> None:
            file.write(data)
            if file.tell() > most_bytes:
                raise _TooMuchOutputError

        with TimeLimit(self._client, self._container.id, self._limits.seconds) as time_limit:
            try:
                status = self._container.receive(command, on_data)
                time_limit.check_cpu_time()
                breach = self._kernels_refusal() if status else ""
            except _TooMuchOutputError:
                return Ended(False, breach=f"over {console.size(most_bytes)} of output")
            except EngineError:
                # The container alone may go when its memory is full. Any other fault is the engine's, and no score.
                if not time_limit.breach and self._container.is_running():
                    raise
                status, breach = 1, "its container was stopped"
        return Ended(status == 0 and not time_limit.breach, breach=time_limit.breach or breach)

    def _kernels_refusal(self) -> str:
        counts = self._container.capture(command("grep", "-H", "", *_COUNTERS, cwd=Path("/sys/fs/cgroup"))).stdout
        if re.search(r":oom_kill [1-9]", counts):
            return f"over {console.size(self._limits.memory_bytes)} of memory"
        if re.search(r"pids\.events:max [1-9]", counts):
            return f"over {self._limits.processes} processes"
        return ""


@dataclass(frozen=True)
class Sandboxes:
    """Makes sandboxes from one image."""

    client: engine.Client
    image: str

    @contextmanager
    def open(self, limits: Limits, inputs: Mapping[Path, Path], scratch: Mapping[Path, int]) -> Iterator[Sandbox]:
        """Yield a new sandbox. `inputs` has the host's folder for each read-only one inside.

        `scratch` has the mode of each writable folder besides /tmp. They are kept in memory, and count against it.
        """
        with engine.engine_errors("starting a container"):
            info = self.client.info()
        if not (info.get("MemoryLimit") and info.get("PidsLimit")):
            raise EngineError(
                "this Docker engine cannot limit a container's memory and processes",
                "`docker info` says what it lacks. A rootless engine needs cgroup 2 and systemd.",
            )
        writable = {Path("/tmp"): 0o1777, **scratch}
        with start_container(
            self.client,
            self.image,
            [Mount(source, target, read_only=True) for target, source in inputs.items()],
            network="none",
            identity=replace(engine.identity_for(info), user="0:0"),
            as_root=False,
            environment={},
            security_options=["no-new-privileges"],
            cap_drop=["ALL"],
            cap_add=["SETUID", "SETGID"],
            read_only=True,
            tmpfs={str(folder): f"exec,mode={mode:o},size={limits.memory_bytes}" for folder, mode in writable.items()},
            mem_limit=limits.memory_bytes,
            memswap_limit=limits.memory_bytes,
            pids_limit=limits.processes,
            ulimits=[docker.types.Ulimit(name="core", soft=0, hard=0)],
        ) as container:
            yield Sandbox(self.client, container, limits)


def as_nobody(command: Command) -> Command:
    """Return the command for a user who owns nothing, and cannot touch the sandbox's own process."""
    return replace(command, argv=(*_AS_NOBODY, *command.argv))
