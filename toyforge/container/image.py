"""The development image: what goes into it, and whether the engine's copy is current."""

import os
import re
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from docker.utils.config import load_general_config
from docker.utils.proxy import ProxyConfig

from toyforge.base import console, documents
from toyforge.base.errors import UsageError
from toyforge.base.files import sha256_of
from toyforge.base.locations import PACKAGE, writable_cache
from toyforge.base.paths import absolute
from toyforge.base.text import read_text
from toyforge.base.workspace import Workspace
from toyforge.container import engine, images
from toyforge.process.command import command
from toyforge.toolchain.model import Toolchain

TAG = "mlir-dev:bookworm"
PREFIX = Path("/opt/llvm-mlir")

_INPUTS_LABEL = "org.toyforge.inputs"
_BASE_LABEL = "org.toyforge.base"
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")
# The Dockerfile's toolchain stage, for a folder that holds the build context and is removed afterwards.
_INSTALL_SCRIPT = """
find /etc/ssl/certs/ca-certificates.crt docker/local -name '*.crt' -exec cat {} + > trusted.pem
export SSL_CERT_FILE="$PWD/trusted.pem" HOME="$PWD" TOYFORGE_HOME="$PWD/cache"
unset CMAKE_PREFIX_PATH TOYFORGE_TOOLCHAIN
exec /opt/toyforge/venv/bin/python -m toyforge.container.provision "$TOOLCHAIN" "$1" docker/local/toolchain.tar.zst
"""


@dataclass(frozen=True)
class Recipe:
    tag: str
    stage: str
    files: dict[str, Path]
    """By their names in the build context."""
    toolchain_name: str = ""
    local_toolchain: Toolchain | None = None
    """One that the image takes from this machine, and does not fetch itself."""

    @property
    def fingerprint(self) -> str:
        files = {name: sha256_of(path) for name, path in self.files.items()}
        identity = self.local_toolchain and self.local_toolchain.manifest.identity
        return documents.fingerprint([self.stage, files, self.toolchain_name, identity])


def system_recipe(workspace: Workspace) -> Recipe:
    """Bookworm and Python alone: where LLVM is built."""
    return Recipe(f"{TAG}-system", "system", {"Dockerfile": workspace.data / "Dockerfile"})


def development_recipe(workspace: Workspace, name: str, local: Toolchain | None) -> Recipe:
    files = system_recipe(workspace).files | _copied_files(workspace)
    return Recipe(f"{TAG}-{name}", "development", files, name, local)


def ensure_image(workspace: Workspace, client: engine.Client, recipe: Recipe, check_base: bool = False) -> bool:
    """Build the image if it is missing or stale, and return whether that was needed.

    The way to the network is no input: it leaves nothing in the image.
    """
    settings = workspace.settings
    present = images.inspect(client, recipe.tag)
    labels = (present and present["Config"].get("Labels")) or {}
    fingerprint = recipe.fingerprint
    if labels.get(_INPUTS_LABEL) == fingerprint and not check_base:
        return False
    ca_bundle = _ca_bundle(workspace)
    wanted = {_INPUTS_LABEL: fingerprint, _BASE_LABEL: images.ensure_base(client, settings.docker_base_image)}
    if wanted.items() <= labels.items():
        return False

    console.say(f"Building the image {recipe.tag}" + (", whose inputs have changed" if present else ""))
    arguments = {"BASE_IMAGE": settings.docker_base_image, "TOOLCHAIN": recipe.toolchain_name, **_proxies(workspace)}
    if settings.conda_mirror:
        arguments["TOYFORGE_CONDA_MIRROR"] = settings.conda_mirror
    # The cache, and not /tmp, has room for a toolchain.
    writable_cache(workspace.cache).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=writable_cache(workspace.cache)) as context:
        _write_context(workspace, recipe, ca_bundle, context)
        _build(client, context, recipe, arguments, wanted, settings.docker_network)
    return True


def _build(
    client: engine.Client,
    context: IO[bytes],
    recipe: Recipe,
    arguments: dict[str, str],
    labels: dict[str, str],
    network: str | None,
) -> None:
    """Build the image, with one copy of the toolchain where the Dockerfile's stages would store two."""
    context.seek(0)
    # Podman gives containers its own proxy variables, and would save them with the image.
    if recipe.stage != "development" or engine.is_podman(client):
        images.build(
            client, context, recipe.tag, target=recipe.stage, arguments=arguments, labels=labels, network=network
        )
        return
    base = images.build(client, context, None, target="base", arguments=arguments, labels={}, network=network)
    context.seek(0)
    install = command("sh", "-ec", _INSTALL_SCRIPT, "sh", PREFIX, env=arguments)
    step = f"Installing the toolchain {recipe.toolchain_name}"
    images.add_layer(client, base, context, recipe.tag, step=step, command=install, labels=labels, network=network)


def _copied_files(workspace: Workspace) -> dict[str, Path]:
    """Return what the Dockerfile's COPY lines name. Certificates and archives are added apart, and are no inputs."""
    dockerfile = read_text(workspace.data / "Dockerfile").replace("\\\n", " ")
    sources = [word for line in re.findall(r"(?m)^COPY (?!--from)(.*)", dockerfile) for word in line.split()[:-1]]
    files = {}
    for source in (each for each in sources if "*" not in each):
        base = PACKAGE.parent if source.startswith("toyforge/") else workspace.data
        for path in sorted([base / source, *(base / source).rglob("[!.]*")]):
            if path.is_file() and "__pycache__" not in path.parts:
                files[str(path.relative_to(base))] = path
    return files


def _ca_bundle(workspace: Workspace) -> Path | None:
    """What this machine needs to reach the package servers, the image's build needs too."""
    chosen = workspace.settings.docker_ca_bundle or os.environ.get("SSL_CERT_FILE")
    if chosen and not absolute(chosen).is_file():
        raise UsageError(f"the CA bundle {chosen} is not a file")
    return absolute(chosen) if chosen else None


def _proxies(workspace: Workspace) -> dict[str, str]:
    """Return the proxy variables for a build. Docker keeps arguments of these names out of an image's history."""
    configured = ProxyConfig.from_dict(load_general_config().get("proxies", {}).get("default", {})).get_environment()
    proxies = {name: os.environ.get(name) or os.environ.get(name.upper()) for name in _PROXY_VARIABLES}
    if proxy := workspace.settings.docker_proxy:
        proxies |= {"http_proxy": proxy, "https_proxy": proxy}
    chosen = {spelling: value for name, value in proxies.items() if value for spelling in (name, name.upper())}
    return {name: str(value) for name, value in configured.items()} | chosen


def _write_context(workspace: Workspace, recipe: Recipe, ca_bundle: Path | None, context: IO[bytes]) -> None:
    def add(name: str, content: IO[bytes]) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode = content.seek(0, os.SEEK_END), 0o755 if name.endswith(".sh") else 0o644
        content.seek(0)
        tar.addfile(member, content)

    with tarfile.open(fileobj=context, mode="w") as tar:
        for name, path in (recipe.files | ({"docker/local/ca-bundle.crt": ca_bundle} if ca_bundle else {})).items():
            with path.open("rb") as file:
                add(name, file)
        if recipe.local_toolchain:
            from toyforge.toolchain.archive import write_archive

            with tempfile.TemporaryFile(dir=writable_cache(workspace.cache)) as archive:
                write_archive(recipe.local_toolchain, archive)
                add("docker/local/toolchain.tar.zst", archive)
