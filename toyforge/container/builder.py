"""Has the engine pull and build images, and says why that failed."""

import json
import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Any

import docker.credentials.errors
import docker.errors
import requests

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import DISK_FULL_REMEDY, EngineError
from toyforge.container import engine

# Docker prints "Step 2/4 : RUN ...". Podman prints "STEP 2/4: RUN ...", after "[1/3] " if there are several stages.
_STEP = re.compile(r"(?:\[\d+/\d+\] )?(?:Step|STEP) (\d+)/(\d+) ?: (.*)")
_BUILT = re.compile(r"Successfully built (\w+)")
_BUILDERS_OWN_LINES = (" ---> ", "--> ", "Removing intermediate")
_NO_NETWORK = re.compile(
    r"(failure|[Cc]ould not) resolv|name resolution|Name or service not known|Failed to fetch|is unreachable"
    r"|Unable to locate package|cannot download|NewConnectionError|ProxyError|ConnectTimeoutError"
)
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
                problems = list(filter(None, map(_error_in, client.pull(name, stream=True, decode=True))))
            except docker.errors.APIError as error:
                problems = [str(error.explanation)]
            except (docker.errors.DockerException, docker.credentials.errors.StoreError) as error:
                raise EngineError(
                    f"cannot pull {name}: Docker's credential helper failed: {error}",
                    "Install the helper, or remove `credsStore` or `credHelpers` from ~/.docker/config.json.",
                ) from None
        if problems:
            raise EngineError(f"the base image {name} is missing, and cannot be pulled", remedy, problems[0])
    if not (image := inspect(client, name)):
        raise engine.lost(f"pulling {name}")
    return str(image["Id"])


def build(
    client: engine.Client,
    context: IO[bytes],
    tag: str,
    *,
    target: str,
    arguments: Mapping[str, str],
    labels: Mapping[str, str],
    network: str | None,
) -> str:
    """Build a stage of the Dockerfile in the tar file `context`, and return the image's id."""
    step = image_id = ""
    output: list[str] = []
    with (
        engine.engine_errors("building the image"),
        _without_credentials(client) as anonymous,
        console.progress("Building the image") as meter,
    ):
        pieces = anonymous.build(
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
        for line, is_error in _lines(pieces):
            if is_error:
                # An engine that is shutting down kills the step first. Only a new connection shows that.
                client.close()
                client.ping()
                raise _failure(step, output, line)
            if built := _BUILT.match(line):
                image_id = built[1]
            elif found := _STEP.match(line):
                step, output = " ".join(found[3].split())[:100], []
                meter.update(int(found[1]), int(found[2]), step[:50])
                if step.startswith("RUN"):
                    console.say(f"[{found[1]}/{found[2]}] {step}", "dim")
            elif line.strip() and not line.startswith(_BUILDERS_OWN_LINES):
                output.append(line)
                meter.note(line[:50])
    if not image_id:
        raise engine.lost("building the image")
    return image_id


def remove_stage(client: engine.Client, label: str) -> None:
    """Remove the untagged image that has this label, given as NAME=VALUE, and the layers that nothing else uses."""
    # The engine refuses while another prune runs. A stage that stays costs only disk space.
    with suppress(requests.RequestException):
        client.prune_images({"dangling": True, "label": label})


@contextmanager
def _without_credentials(client: engine.Client) -> Iterator[engine.Client]:
    """For a build, the SDK asks every credential helper, and fails on a broken one. Only `ensure_base` needs any."""
    with client.clone() as anonymous, tempfile.NamedTemporaryFile("w") as config:
        # Given no registry at all, the SDK would read the user's file again.
        json.dump({"auths": {"none.invalid": {}}}, config)
        config.flush()
        anonymous.reload_config(config.name)
        yield anonymous


def _lines(pieces: Iterable[dict[str, Any]]) -> Iterator[tuple[str, bool]]:
    """Yield each line of a build's stream, and whether it is the error with which the engine ends a failed build."""
    for piece in pieces:
        for line in re.sub(r"\x1b\[\d*m", "", piece.get("stream", "")).splitlines():
            yield without_secrets(line), False
        if error := _error_in(piece):
            yield error, True


def _error_in(piece: Mapping[str, Any]) -> str:
    """Return the error that a piece of a stream reports, if any. API 1.48 deprecates `error` for `errorDetail`."""
    detail = piece.get("errorDetail") or {}
    return str(detail.get("message") or piece.get("error") or detail or "").strip()


def _failure(step: str, output: Sequence[str], error: str) -> EngineError:
    cause = f"building the image failed at: {step}" if step else "building the image failed before its first step"
    return EngineError(cause, _remedy("\n".join(output), error), "\n".join([*output[-_DETAIL_LINES:], error]))


def _remedy(output: str, error: str) -> str:
    """Choose a remedy. Only the step's output can show a network fault, since `error` quotes the step's command."""
    if re.search("no space left|the disk filled up|needs .* of disk at", output + error, re.IGNORECASE):
        return DISK_FULL_REMEDY.replace("TOYFORGE_HOME", "the engine's data-root")
    if re.search("CERTIFICATE_VERIFY_FAILED|UnknownIssuer|invalid peer certificate", output):
        return "Behind a proxy that inspects TLS, pass its certificates: `toyforge docker-build --ca-bundle FILE`."
    if _NO_NETWORK.search(output):
        return "The build could not reach the network. Try `toyforge docker-build --network host`, or --proxy URL."
    return "The step's own output is above."
