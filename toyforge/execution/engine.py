"""The connection to a Docker engine, and the causes of its failures."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import docker.errors
import requests
import urllib3
from docker.context import ContextAPI
from docker.utils import kwargs_from_env

import docker
from toyforge.base.errors import DISK_FULL_REMEDY, EngineError

_LOST_REMEDY = "Start the engine and run this again; finished work is kept."


class Client(docker.APIClient):
    def _set_auth_headers(self, headers: dict[str, str]) -> None:
        """For a build, the SDK asks every credential helper, and fails on any broken one. We pull beforehand."""


@dataclass(frozen=True)
class Identity:
    """How a container must run so that the files it makes are the caller's."""

    user: str
    userns_mode: str | None


def connect() -> Client:
    """Follow DOCKER_HOST, then the current Docker context, as the docker client does."""
    try:
        options = kwargs_from_env()
        if "base_url" not in options:
            options = ContextAPI.kwargs_from_context() | options
        address = options.get("base_url", "unix:///var/run/docker.sock")
    except docker.errors.DockerException as error:
        raise EngineError(f"cannot tell which Docker engine to use: {error}", "Check `docker context ls`.") from None
    if options.get("tls") or address.startswith("ssh:"):
        raise EngineError(
            f"the Docker engine at {address} is remote, so it cannot mount this folder",
            "Use an engine on this machine: see `docker context ls` and DOCKER_HOST.",
        )
    try:
        return Client(base_url=address, version="auto", timeout=600, max_pool_size=64)
    except docker.errors.DockerException as error:
        if "Permission denied" in str(error):
            raise EngineError(
                f"you have no permission to use the Docker engine at {address}",
                "Join its group (`sudo usermod -aG docker $USER`, then log in again), or use rootless Docker.",
            ) from None
        raise EngineError(
            f"no Docker engine answers at {address}",
            "Start one (`sudo systemctl start docker`), or point DOCKER_HOST at it. Work on the host needs none.",
        ) from None


@contextmanager
def engine_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except docker.errors.APIError as error:
        remedy = DISK_FULL_REMEDY if "no space left" in str(error) else "`toyforge doctor` checks the engine."
        raise EngineError(f"the Docker engine failed at {doing}: {error.explanation or error}", remedy) from None
    except (requests.RequestException, urllib3.exceptions.HTTPError, ConnectionResetError):
        raise lost(doing) from None


def lost(doing: str) -> EngineError:
    return EngineError(f"the Docker engine, or the container, stopped while {doing}", _LOST_REMEDY)


def identity_for(info: dict[str, Any]) -> Identity:
    """`info` is the engine's answer to `docker info`."""
    options = ",".join(info.get("SecurityOptions") or ()).split(",")
    if "name=rootless" in options:
        # Rootless Docker and Podman map the container's root to the caller.
        return Identity("0:0", None)
    # Under userns-remap no id in a container is the caller's, unless that container opts out.
    return Identity(f"{os.getuid()}:{os.getgid()}", "host" if "name=userns" in options else None)
