"""The development image: what goes into it, and whether the engine's copy is current."""

import os
import re
import tarfile
import tempfile
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from toyforge.base import console, documents
from toyforge.base.errors import UsageError
from toyforge.base.files import sha256_of
from toyforge.base.locations import PACKAGE
from toyforge.base.paths import absolute
from toyforge.base.text import read_text
from toyforge.container import builder, engine
from toyforge.toolchain import install
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.resolve import Chosen, as_builtin_release

TAG = "mlir-dev:bookworm"
PREFIX = Path("/opt/llvm-mlir")
PYTHON = "/opt/toyforge/venv/bin/python"
SYSTEM_PYTHON = "/usr/bin/python3"

_INPUTS_LABEL = "org.toyforge.inputs"
_BASE_LABEL = "org.toyforge.base"
_BUILD_LABEL = "org.toyforge.build"
_PROXY_VARIABLES = ("http_proxy", "https_proxy", "all_proxy", "no_proxy")


@dataclass(frozen=True)
class Recipe:
    """All that decides what an image holds, apart from its base image."""

    tag: str
    stage: str
    files: Mapping[str, Path]
    """By their names in the build context."""
    toolchain_name: str = ""
    local_toolchain: Toolchain | None = None
    """One that the image takes from this machine, and does not fetch itself."""

    @property
    def fingerprint(self) -> str:
        files = {name: sha256_of(path) for name, path in self.files.items()}
        identity = self.local_toolchain and self.local_toolchain.manifest.identity
        return documents.fingerprint([self.stage, files, self.toolchain_name, identity])


@dataclass(frozen=True)
class BuildOptions:
    """How a build gets what it needs. Apart from the base image, none of this stays in the image."""

    base_image: str
    scratch: Path
    """A folder with room for a toolchain, which /tmp may lack."""
    network: str | None = None
    proxy: str | None = None
    ca_bundle: str | None = None
    conda_mirror: str | None = None


@dataclass(frozen=True)
class Image:
    """A development image that an engine has, and that is up to date."""

    client: engine.Client
    tag: str
    toolchain: Toolchain
    """As seen from inside."""


def system_recipe(data: Path) -> Recipe:
    """Bookworm and Python alone: where LLVM is built. `data` is the folder of the Dockerfile."""
    return Recipe(f"{TAG}-system", "system", {"Dockerfile": data / "Dockerfile"})


def development_recipe(data: Path, chosen: Chosen) -> tuple[Recipe, Toolchain]:
    """Return the recipe of the chosen toolchain's image, and that toolchain as seen from inside.

    The image installs a built-in release itself. Any other toolchain is installed on this machine, and copied in.
    """
    files = {"Dockerfile": data / "Dockerfile", **copied_files(data)}
    if release := as_builtin_release(chosen):
        name, manifest, local = release.name, release.expected_manifest(), None
        # On a platform for which toyforge has no lock, the image must get the one that was solved here.
        files[release.shipped_lock_name] = release.lock_file
    else:
        local = install.ensure(chosen)
        name, manifest = local.manifest.name_anywhere, local.manifest
        if manifest.kind == "external":
            raise UsageError(
                f"{local.prefix} was not made by toyforge, so it cannot be moved into the container",
                "Work on the host, or choose another --toolchain.",
            )
    return Recipe(f"{TAG}-{name}", "development", files, name, local), Toolchain(PREFIX, manifest)


def ensure_image(client: engine.Client, recipe: Recipe, options: BuildOptions, check_base: bool = False) -> bool:
    """Build the image if it is missing or stale, and return whether that was needed."""
    present = builder.inspect(client, recipe.tag)
    labels = (present and present["Config"].get("Labels")) or {}
    fingerprint = recipe.fingerprint
    if labels.get(_INPUTS_LABEL) == fingerprint and not check_base:
        return False
    certificates = _certificates(options.ca_bundle)
    wanted = {_INPUTS_LABEL: fingerprint, _BASE_LABEL: builder.ensure_base(client, options.base_image)}
    if wanted.items() <= labels.items():
        return False

    console.say(f"Building the image {recipe.tag}" + (", whose inputs have changed" if present else ""))
    build_id = uuid.uuid4().hex
    arguments = {"BASE_IMAGE": options.base_image, "TOOLCHAIN": recipe.toolchain_name, "BUILD_ID": build_id}
    arguments |= _proxies(options.proxy)
    if options.conda_mirror:
        arguments["TOYFORGE_CONDA_MIRROR"] = options.conda_mirror
    options.scratch.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryFile(dir=options.scratch) as context:
        _write_context({**recipe.files, **certificates}, recipe.local_toolchain, options.scratch, context)
        try:
            builder.build(
                client,
                context,
                recipe.tag,
                target=recipe.stage,
                arguments=arguments,
                labels=wanted,
                network=options.network,
            )
        finally:
            # That stage holds a second copy of the toolchain.
            builder.remove_stage(client, f"{_BUILD_LABEL}={build_id}")
    return True


def tag_as_default(client: engine.Client, recipe: Recipe) -> None:
    """Make TAG, which a plain `docker run` names, stand for this recipe's image."""
    repository, tag = TAG.split(":")
    with engine.engine_errors("tagging the image"):
        client.tag(recipe.tag, repository, tag, force=True)


def copied_files(data: Path) -> dict[str, Path]:
    """Return what the Dockerfile's COPY lines name. Certificates and archives are added apart, and are no inputs."""
    dockerfile = read_text(data / "Dockerfile").replace("\\\n", " ")
    sources = [word for line in re.findall(r"(?m)^COPY (?!--from)(.*)", dockerfile) for word in line.split()[:-1]]
    files = {}
    for source in (each for each in sources if "*" not in each):
        base = PACKAGE.parent if source.startswith("toyforge/") else data
        for path in sorted([base / source, *(base / source).rglob("[!.]*")]):
            if path.is_file() and "__pycache__" not in path.parts:
                files[str(path.relative_to(base))] = path
    return files


def _certificates(ca_bundle: str | None) -> dict[str, Path]:
    """Return the bundle by its name in the build context. What this machine must trust, the build must trust too."""
    chosen = ca_bundle or os.environ.get("SSL_CERT_FILE")
    if chosen and not absolute(chosen).is_file():
        raise UsageError(f"the CA bundle {chosen} is not a file")
    return {"docker/local/ca-bundle.crt": absolute(chosen)} if chosen else {}


def _proxies(proxy: str | None) -> dict[str, str]:
    """Return the proxy variables for a build. The SDK fills in the rest from Docker's config.json.

    Docker keeps arguments of these names out of an image's history.
    """
    proxies = {name: os.environ.get(name) or os.environ.get(name.upper()) for name in _PROXY_VARIABLES}
    if proxy:
        proxies |= {"http_proxy": proxy, "https_proxy": proxy}
    return {spelling: value for name, value in proxies.items() if value for spelling in (name, name.upper())}


def _write_context(files: Mapping[str, Path], toolchain: Toolchain | None, scratch: Path, context: IO[bytes]) -> None:
    def add(name: str, content: IO[bytes]) -> None:
        member = tarfile.TarInfo(name)
        member.size, member.mode = content.seek(0, os.SEEK_END), 0o755 if name.endswith(".sh") else 0o644
        content.seek(0)
        tar.addfile(member, content)

    with tarfile.open(fileobj=context, mode="w") as tar:
        for name, path in files.items():
            with path.open("rb") as file:
                add(name, file)
        if toolchain:
            from toyforge.toolchain.archive import write_archive

            with tempfile.TemporaryFile(dir=scratch) as archive:
                write_archive(toolchain, archive, parts={})
                add("docker/local/toolchain.tar.zst", archive)
    context.seek(0)
