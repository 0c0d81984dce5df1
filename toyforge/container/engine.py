"""The connection to a Docker engine, and the causes of its failures."""

import hashlib
import ipaddress
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import docker.errors
import msgspec
import requests
import urllib3
from docker.utils import parse_host

import docker
from toyforge.base import console
from toyforge.base.errors import DISK_FULL_REMEDY, EngineError

_DEFAULT_ADDRESS = "unix:///var/run/docker.sock"
_CHOICE_REMEDY = "Choose an engine on this machine: see `docker context ls`, DOCKER_CONTEXT and DOCKER_HOST."
_LOST_REMEDY = "Start the engine and run this again; finished work is kept."


class Client(docker.APIClient):
    def __init__(self, address: str, api_version: str = "auto") -> None:
        self.address = address
        super().__init__(address, api_version, timeout=600, max_pool_size=64)

    def clone(self) -> "Client":
        """Return a client of the same engine, with connections and settings of its own."""
        return Client(self.address, self.api_version)

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        """Keep HTTP_PROXY from sending requests for a loopback address to another machine."""
        self.trust_env = False
        return super().prepare_request(request)


@dataclass(frozen=True)
class Identity:
    """How a container must run so that the files it makes are the caller's."""

    user: str
    userns_mode: str | None


class _ClientConfig(msgspec.Struct, rename="camel"):
    current_context: str = ""


class _Endpoint(msgspec.Struct, rename="pascal"):
    host: str


class _Context(msgspec.Struct, rename="pascal"):
    endpoints: dict[str, _Endpoint]


def local_address(environment: Mapping[str, str]) -> str:
    """Return the address of the engine that the docker client would use, or refuse it. Connects to nothing."""
    address, uses_tls = _chosen_endpoint(environment)
    try:
        url = urlsplit(str(parse_host(address)))
    except (docker.errors.DockerException, ValueError) as error:
        raise EngineError(f"cannot read the Docker engine's address: {error}", _CHOICE_REMEDY) from None
    if url.scheme == "ssh" or (url.scheme != "http+unix" and not _is_this_machine(url.hostname or "")):
        raise EngineError(f"the Docker engine at {address} is remote, so it cannot mount this folder", _CHOICE_REMEDY)
    if uses_tls or url.scheme == "https":
        raise EngineError(
            f"the Docker engine at {address} is set up for TLS, which toyforge does not support",
            "Use the engine's unix socket, and unset DOCKER_TLS_VERIFY and DOCKER_CERT_PATH.",
        )
    return address


def _chosen_endpoint(environment: Mapping[str, str]) -> tuple[str, bool]:
    """Return the address from DOCKER_HOST or else the context, and whether it takes TLS.

    The SDK's own reader falls back to the default socket, and finds no context where there is no config.json.
    """
    folder = Path(environment.get("DOCKER_CONFIG") or os.path.expanduser("~/.docker"))  # noqa: PTH111  # never raises
    address = environment.get("DOCKER_HOST")
    name = "default" if address else environment.get("DOCKER_CONTEXT") or _current_context(folder / "config.json")
    if name == "default":
        uses_tls = any(environment.get(variable) for variable in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"))
        return address or _DEFAULT_ADDRESS, uses_tls
    key = hashlib.sha256(os.fsencode(name)).hexdigest()
    file = folder / "contexts/meta" / key / "meta.json"
    try:
        address = msgspec.json.decode(file.read_bytes(), type=_Context).endpoints["docker"].host
    except FileNotFoundError:
        origin = "DOCKER_CONTEXT" if environment.get("DOCKER_CONTEXT") else folder / "config.json"
        raise EngineError(f"{origin} names the Docker context {name}, which does not exist", _CHOICE_REMEDY) from None
    except (OSError, msgspec.DecodeError, KeyError) as error:
        raise EngineError(f"cannot read the Docker context {name} in {file}: {error}", _CHOICE_REMEDY) from None
    return address, (folder / "contexts/tls" / key / "docker").is_dir()


def _current_context(config: Path) -> str:
    try:
        content = config.read_bytes().strip() or b"{}"
        return msgspec.json.decode(content, type=_ClientConfig).current_context or "default"
    except FileNotFoundError:
        return "default"
    except (OSError, msgspec.DecodeError) as error:
        # The docker client, too, warns and goes on.
        console.warn(f"cannot read {config}, so the default Docker context is used: {error}")
        return "default"


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def connect() -> Client:
    """Connect to the engine that the docker client would use."""
    address = local_address(os.environ)
    try:
        return Client(address)
    except docker.errors.InvalidConfigFile as error:
        raise EngineError(f"cannot read Docker's config.json: {error}", "Mend or remove its `auths`.") from None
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
    """Return the identity that the answer to `docker info` suggests. `open_container` checks it against the mounts."""
    options = ",".join(info.get("SecurityOptions") or ()).split(",")
    if "name=rootless" in options:
        # Rootless Docker and Podman map the container's root to the caller.
        return Identity("0:0", None)
    # Under userns-remap no id in a container is the caller's, unless that container opts out.
    return Identity(f"{os.getuid()}:{os.getgid()}", "host" if "name=userns" in options else None)
