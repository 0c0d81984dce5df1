"""Settings: a flag, then a TOYFORGE_* variable, then the workspace's file, then the default."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec

from toyforge.base import addresses, documents
from toyforge.base.errors import DocumentError, UsageError, suggest
from toyforge.base.files import write_if_changed
from toyforge.base.paths import absolute
from toyforge.base.text import decode, encode_like

FILE_NAME = "toyforge.yaml"
_VARIABLE_PREFIX = "TOYFORGE_"
_ONLY_IN_THE_FILE = ("project", "llvm", "packages")
# These are read where they are used: by ./inv before Python starts, and by every download.
_OTHER_VARIABLES = ("TOYFORGE_VENV", "TOYFORGE_LENIENT_CERTIFICATES")


class ProjectSettings(documents.Record, frozen=True):
    """What cannot be found out about a project. docs/projects.md describes each of these."""

    source: str = "."
    preset: str | None = None
    cmake_args: tuple[str, ...] = ()
    test_target: str | None = None
    skip_tests: tuple[str, ...] = ()
    driver: str | None = None
    opt: str | None = None


class LlvmSettings(documents.Record, frozen=True):
    """The LLVM that a project pins. docs/pins.md describes each of these."""

    version: str | int | float | None = None
    """YAML reads 21 and 21.1 as numbers, and these get an error of their own."""
    repository: str | None = None
    commit: str | None = None
    source: str | None = None
    sha256: str | None = None
    patches: tuple[str, ...] = ()
    options: dict[str, str | bool | int | tuple[str, ...]] = msgspec.field(default_factory=dict)
    targets: tuple[str, ...] = ()


class Settings(documents.Record, frozen=True):
    """docs/settings.md describes each of these."""

    toolchain: str | None = None
    container: bool = False
    home: str | None = None
    jobs: Annotated[int, msgspec.Meta(ge=1, le=4096)] | None = None
    ccache: bool = True
    ccache_remote: str | None = None
    distcc_hosts: str | None = None
    conda_mirror: str | None = None
    docker_base_image: str = "debian:bookworm"
    docker_network: str | None = None
    docker_proxy: str | None = None
    docker_ca_bundle: str | None = None
    project: ProjectSettings | None = None
    precompile: bool = True
    precompiled_gigabytes: Annotated[float, msgspec.Meta(gt=0, le=1e6)] = 5
    llvm: LlvmSettings | None = None
    packages: tuple[str, ...] = ()
    toolchain_store: str | None = None
    llvm_source: str | None = None

    @property
    def precompiled_bytes(self) -> int:
        return int(self.precompiled_gigabytes * 1e9)


@dataclass(frozen=True)
class SettingsFile:
    """What a settings file says. One that does not exist says nothing."""

    path: Path
    values: Mapping[str, Any]

    @property
    def declares_project(self) -> bool:
        return "project" in self.values

    def merged(self, variables: Mapping[str, str], flags: Mapping[str, object]) -> Settings:
        """Put the variables over the file, and the flags over both. A flag that is None was not given."""
        with _as_usage_error():
            given = _from_variables(variables) | _from_flags(flags)
            stored = {key: value for key, value in self.values.items() if key not in given}
            values = _located(self.path, _parsed(stored, self.path.parent)) | _parsed(given, Path())
            return documents.convert(values, Settings, "settings")


def read(file: Path) -> SettingsFile:
    with _as_usage_error():
        values = _checked(documents.read_mapping(file), str(file)) if file.exists() else {}
    # A bare `project:` declares a project too.
    if "project" in values:
        values["project"] = values["project"] or {}
    return SettingsFile(file, values)


def located(file: Path, place: str) -> str:
    """Return a URL from the settings file as it is, and a path as one that holds in any folder."""
    if addresses.is_url(place.strip()):
        return place
    return str(absolute(place) if place.startswith("~") else file.parent / place)


def stored_toolchain(file: Path) -> str | None:
    return read(file).merged({}, {}).toolchain


def store_toolchain(file: Path, choice: str) -> None:
    write_if_changed(file, edited(file, {"toolchain": choice}))


def edited(file: Path, values: Mapping[str, object]) -> bytes:
    """Return the file's content with these keys set. Its comments, BOM and line endings stay."""
    import yaml

    from toyforge.base import yaml_editing

    before = file.read_bytes() if file.exists() else f"format: {documents.FORMAT}\n".encode()
    with _as_usage_error():
        text = decode(before, file)
    entries = yaml.safe_dump(dict(values), width=sys.maxsize, allow_unicode=True, sort_keys=False)
    if (after := yaml_editing.with_entries(text, entries)) is None:
        remedy = f"Put this in it yourself:\n{entries.rstrip()}"
        raise UsageError(f"{file} is laid out in a way that toyforge cannot edit", remedy)
    return encode_like(before, after)


def _checked(values: dict[str, Any], origin: str) -> dict[str, Any]:
    documents.convert(values, Settings, origin)
    return values


@contextmanager
def _as_usage_error() -> Iterator[None]:
    try:
        yield
    except DocumentError as error:
        raise UsageError(error.cause, error.remedy) from None


def _from_flags(flags: Mapping[str, object]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for key, value in flags.items():
        if value is not None:
            values |= _checked({key: value}, "--" + key.replace("_", "-"))
    return values


def _parsed(values: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Return the values with each address in its one spelling. A relative path is one in `folder`."""
    place = partial(addresses.url_or_path, folder=folder)
    readers: dict[str, Callable[[str, str], str]] = {
        "ccache_remote": addresses.ccache_storage,
        "conda_mirror": place,
        "docker_proxy": addresses.proxy,
        "llvm_source": place,
        "repository": partial(addresses.repository, folder=folder),
        "source": place,
        "toolchain_store": place,
    }
    parsed = {key: read(values[key], f"the setting {key}") for key, read in readers.items() if values.get(key)}
    return values | parsed | ({"llvm": _parsed(values["llvm"], folder)} if values.get("llvm") else {})


def _located(file: Path, values: dict[str, Any]) -> dict[str, Any]:
    """A relative path in the file means the same from any folder of the workspace."""
    for key in ("home", "docker_ca_bundle", "llvm_source", "toolchain", "toolchain_store"):
        if values.get(key) and (key != "toolchain" or "/" in values[key]):
            values[key] = located(file, values[key])
    return values


def _from_variables(variables: Mapping[str, str]) -> dict[str, Any]:
    keys = {_VARIABLE_PREFIX + key.upper(): key for key in Settings.__struct_fields__ if key not in _ONLY_IN_THE_FILE}
    values: dict[str, Any] = {}
    for name, value in variables.items():
        if not name.startswith(_VARIABLE_PREFIX) or name in _OTHER_VARIABLES:
            continue
        if name not in keys:
            raise UsageError(f"unknown setting {name} in the environment", suggest(name, [*keys, *_OTHER_VARIABLES]))
        if value:
            values |= _checked({keys[name]: value}, name)
    return values
