"""Runs commands in a container that lasts exactly as long as its `with` block, or this process."""

import codecs
import os
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

import docker.errors
import docker.types
import requests
from docker.utils.socket import STDERR, STDOUT, frames_iter

from toyforge.base.errors import EngineError
from toyforge.container import engine
from toyforge.container.mounts import Mount
from toyforge.process.command import Command, Finished, command
from toyforge.process.host import Host

OWNER_LABEL = "org.toyforge.owner"

_TIMEOUT_STATUS = 124
_LOOKS_AFTER_A_KILL, _SECONDS_BETWEEN_LOOKS = 100, 0.03
# The SDK loses output that arrives together with the engine's reply. So a command waits for our first line.
_ON_SIGNAL = ("/bin/sh", "-c", 'read -r start && exec "$@"', "sh")


class Container:
    """The `Executor` for a running container."""

    def __init__(self, client: engine.Client, container_id: str, identity: engine.Identity) -> None:
        self._client = client
        self.id = container_id
        self.identity = identity

    def capture(self, command: Command, timeout: float | None = None) -> Finished:
        limit = ("timeout", "--kill-after=5", str(timeout)) if timeout else ()
        output = {STDOUT: bytearray(), STDERR: bytearray()}
        limited = Command((*limit, *command.argv), command.cwd, command.env)
        status = self._exec(limited, lambda stream, data: output[stream].extend(data))
        stdout, stderr = (data.decode(errors="replace") for data in output.values())
        return Finished(status, stdout, stderr, timed_out=bool(timeout) and status == _TIMEOUT_STATUS)

    def stream(self, command: Command, on_line: Callable[[str], None]) -> int:
        decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        partial = ""

        def on_data(_: int, data: bytes) -> None:
            nonlocal partial
            *lines, partial = (partial + decoder.decode(data)).split("\n")
            for line in lines:
                on_line(line)

        merged = Command(("/bin/sh", "-c", 'exec "$@" 2>&1', "sh", *command.argv), command.cwd, command.env)
        status = self._exec(merged, on_data)
        if partial:
            on_line(partial)
        return status

    def receive(self, command: Command, on_data: Callable[[bytes], None]) -> int:
        """Run without input, and hand over the bytes of both output streams as they come."""
        return self._exec(command, lambda _, data: on_data(data))

    def attach(self, command: Command) -> int:
        if all(stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr)):
            return self._attach_terminal(command)

        def on_data(stream: int, data: bytes) -> None:
            output = (sys.stdout if stream == STDOUT else sys.stderr).buffer
            output.write(data)
            output.flush()

        return self._exec(command, on_data, with_stdin=True)

    def is_running(self) -> bool:
        with engine.engine_errors("running a command"):
            return bool(self._client.containers(filters={"id": self.id, "status": "running"}))

    def _attach_terminal(self, inner: Command) -> int:
        """The docker client knows raw mode and window sizes."""
        if not shutil.which("docker"):
            raise EngineError("a terminal in the container needs the `docker` client", "Install it, or use a pipe.")
        variables = {"TERM": os.environ.get("TERM", "xterm"), **inner.env}
        # Given a name alone, the client reads its own variable, so no password shows in the list of processes.
        options = [f"--env={name}" for name in variables]
        options += [f"--workdir={inner.cwd}"] if inner.cwd else []
        client = command("docker", "exec", "-it", *options, self.id, *inner.argv, env=variables)
        status = Host({**os.environ, "DOCKER_CLI_HINTS": "false"}).attach(client)
        self._require_running(status)
        return status

    def _exec(self, command: Command, on_data: Callable[[int, bytes], None], with_stdin: bool = False) -> int:
        with engine.engine_errors("running a command"):
            created = self._client.exec_create(
                self.id,
                [*_ON_SIGNAL, *command.argv],
                stdin=True,
                environment=dict(command.env),
                workdir=str(command.cwd) if command.cwd else None,
            )["Id"]
            with _socket_of(self._client, lambda client: client.exec_start(created, socket=True)) as connection:
                with suppress(BrokenPipeError):
                    connection.sendall(b"\n")
                threading.Thread(target=_feed, args=(connection, with_stdin), daemon=True).start()
                with suppress(ConnectionResetError):
                    for stream, data in frames_iter(connection, tty=False):
                        on_data(stream, data)
            try:
                status: int | None = self._client.exec_inspect(created)["ExitCode"]
            except docker.errors.NotFound:
                status = None
        if status is None:
            raise engine.lost("running a command")
        self._require_running(status)
        return status

    def _require_running(self, status: int) -> None:
        """A command that fails because its container was taken away has no fault of its own to report."""
        if not status:
            return
        # The engine learns of a container's death a moment after its commands have been killed.
        for _ in range(_LOOKS_AFTER_A_KILL if status == 128 + signal.SIGKILL else 1):
            if not self.is_running():
                raise engine.lost("running a command")
            time.sleep(_SECONDS_BETWEEN_LOOKS)


@contextmanager
def open_container(
    client: engine.Client,
    image: str,
    mounts: Sequence[Mount],
    network: str | None,
    as_root: bool = False,
    environment: Mapping[str, str] | None = None,
) -> Iterator[Container]:
    """Start a container whose user is the caller, as its mounts show them.

    With `as_root` it keeps the image's own user, and leaves it to the entrypoint to take on `Container.identity`.
    """

    def start(identity: engine.Identity) -> AbstractContextManager[Container]:
        return start_container(client, image, mounts, network, identity, as_root, environment or {})

    with engine.engine_errors("starting a container"):
        identity = engine.identity_for(client.info())
    with start(identity) as container:
        user = _caller_inside(container, mounts)
        if user == identity.user:
            yield container
            return
    # A container's user is fixed when it is made, and `docker exec` must get the right one too.
    with start(replace(identity, user=user)) as container:
        yield container


def _caller_inside(container: Container, mounts: Sequence[Mount]) -> str:
    """Return the ids that the caller has inside. An engine may map them without saying so, as Docker Desktop does."""
    own = next((mount for mount in mounts if mount.source.stat().st_uid == os.getuid()), None)
    if not own:
        return container.identity.user
    found = container.capture(command("stat", "--format=%u:%g", own.target))
    if found.status:
        raise EngineError(f"the container cannot see {own.source}", "Share it with the engine.", found.stderr)
    owner = found.stdout.strip()
    # The folder's group need not be the caller's, so the caller's is kept where it is known.
    known = {"0": "0:0", str(os.getuid()): f"{os.getuid()}:{os.getgid()}"}
    return known.get(owner.partition(":")[0], owner)


@contextmanager
def start_container(
    client: engine.Client,
    image: str,
    mounts: Sequence[Mount],
    network: str | None,
    identity: engine.Identity,
    as_root: bool,
    environment: Mapping[str, str],
    security_options: Sequence[str] = (),
    **host_options: Any,
) -> Iterator[Container]:
    """Run a container whose own process only reads a socket that we hold, so that it ends even if we are killed.

    `host_options` are those of the SDK's `create_host_config`.
    """
    with engine.engine_errors("starting a container"):
        host_config = client.create_host_config(
            mounts=[docker.types.Mount(str(m.target), str(m.source), "bind", m.read_only) for m in mounts],
            network_mode=network,
            userns_mode=identity.userns_mode,
            auto_remove=True,
            # The other way to satisfy SELinux is to relabel the user's files.
            security_opt=["label=disable", *security_options],
            **host_options,
        )
    # The engine makes the container even if Ctrl-C ends our wait. A thread is not interrupted, and so learns its id.
    creator = ThreadPoolExecutor(1)
    creation = creator.submit(
        client.create_container,
        image,
        command=[],
        entrypoint=["/bin/sh", "-c", "read -r end"],
        user=None if as_root else identity.user,
        environment=dict(environment),
        stdin_open=True,
        labels={OWNER_LABEL: str(os.getpid())},
        host_config=host_config,
        use_config_proxy=False,
    )
    try:
        with ExitStack() as lifeline:
            with engine.engine_errors("starting a container"):
                container_id = creation.result()["Id"]
                streams = {"stdin": 1, "stdout": 1, "stream": 1}
                lifeline.enter_context(_socket_of(client, lambda own: own.attach_socket(container_id, streams)))
                client.start(container_id)
            yield Container(client, container_id, identity)
    finally:
        creator.shutdown()
        if not creation.exception():
            _remove(client, creation.result()["Id"])


def _remove(client: engine.Client, container_id: str) -> None:
    with suppress(docker.errors.NotFound, requests.RequestException):
        try:
            client.remove_container(container_id, force=True)
        except docker.errors.APIError:
            # The engine is removing it already.
            client.wait(container_id, condition="removed", timeout=30)


@contextmanager
def _socket_of(client: engine.Client, attach: Callable[[engine.Client], Any]) -> Iterator[socket.socket]:
    """Yield a plain, blocking socket for the connection that `attach` asks the SDK for.

    Closing what the SDK returns leaves the connection open. So `attach` gets a client whose responses we close.
    """
    with client.clone() as own, ExitStack() as responses:
        own.hooks["response"].append(lambda response, **_: responses.enter_context(response))
        with socket.socket(fileno=os.dup(attach(own).fileno())) as connection:
            connection.setblocking(True)
            yield connection


def _feed(connection: socket.socket, with_stdin: bool) -> None:
    with suppress(OSError):
        while with_stdin and (data := os.read(0, 1 << 16)):
            connection.sendall(data)
    with suppress(OSError):
        connection.shutdown(socket.SHUT_WR)
