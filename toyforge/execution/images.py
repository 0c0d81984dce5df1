"""Pulls and builds images."""

import re
from collections.abc import Mapping
from typing import IO, Any

import docker.credentials.errors
import docker.errors

from toyforge.base import console
from toyforge.base.errors import DISK_FULL_REMEDY, EngineError
from toyforge.execution import engine

_STEP = re.compile(r"Step (\d+)/(\d+) : (.*)")
_DETAIL_LINES = 25


def inspect(client: engine.Client, name: str) -> dict[str, Any] | None:
    with engine.engine_errors(f"looking for {name}"):
        try:
            return dict(client.inspect_image(name))
        except docker.errors.NotFound:
            return None


def ensure_base(client: engine.Client, name: str) -> str:
    """Return the image's id, pulling it if the engine lacks it."""
    if not inspect(client, name):
        console.say(f"Pulling {name}")
        remedy = "Check the network and the engine's proxy, load the image by hand, or name another with --base-image."
        with engine.engine_errors(f"pulling {name}"):
            try:
                problems = [part["error"] for part in client.pull(name, stream=True, decode=True) if "error" in part]
            except docker.errors.APIError as error:
                problems = [str(error.explanation)]
            except (docker.errors.DockerException, docker.credentials.errors.StoreError) as error:
                raise EngineError(
                    f"cannot pull {name}: Docker's credential helper failed: {error}",
                    "Install the helper, or remove `credsStore` or `credHelpers` from ~/.docker/config.json.",
                ) from None
        if problems:
            raise EngineError(f"the base image {name} is missing, and cannot be pulled", remedy, problems[0])
    return str((inspect(client, name) or {})["Id"])


def build(
    client: engine.Client,
    context: IO[bytes],
    tag: str,
    *,
    target: str,
    arguments: Mapping[str, str],
    labels: Mapping[str, str],
    network: str | None,
) -> None:
    """Build from a tar file. The engine reports a failed step as one more piece of the stream."""
    step = ""
    output: list[str] = []
    is_built = False
    with engine.engine_errors("building the image"), console.progress("Building the image") as meter:
        pieces = client.build(
            fileobj=context,
            custom_context=True,
            tag=tag,
            target=target,
            buildargs=dict(arguments),
            labels=dict(labels),
            network_mode=network,
            rm=True,
            forcerm=True,
            decode=True,
        )
        for piece in pieces:
            if "error" in piece:
                # An engine that is shutting down kills the step first. Only a new connection shows that.
                client.close()
                client.ping()
                details = "\n".join([*output[-_DETAIL_LINES:], piece["error"]])
                raise EngineError(
                    f"building the image failed at: {step}", _remedy("\n".join(output) or piece["error"]), details
                )
            for line in re.sub(r"\x1b\[\d*m", "", piece.get("stream", "")).splitlines():
                is_built |= line.startswith("Successfully built")
                if found := _STEP.match(line):
                    step, output = " ".join(found[3].split())[:100], []
                    meter.update(int(found[1]), int(found[2]), step[:50])
                    if step.startswith("RUN"):
                        console.say(f"[{found[1]}/{found[2]}] {step}", "dim")
                elif line.strip() and not line.startswith((" ---> ", "Removing intermediate")):
                    output.append(line)
                    meter.note(line[:50])
    if not is_built:
        raise engine.lost("building the image")


def _remedy(output: str) -> str:
    if "no space left" in output.lower():
        return DISK_FULL_REMEDY.replace("TOYFORGE_HOME", "the engine's data-root")
    if re.search("CERTIFICATE_VERIFY_FAILED|UnknownIssuer|invalid peer certificate", output):
        return "Behind a proxy that inspects TLS, pass its certificates: `toyforge docker-build --ca-bundle FILE`."
    if re.search("resolv|Failed to fetch|unreachable|Unable to locate|cannot download|network", output):
        return "The build could not reach the network. Try `toyforge docker-build --network host`, or --proxy URL."
    return "The step's own output is above."
