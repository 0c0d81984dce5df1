"""The contents of llvm/toolchains.yaml: the built-in pins, and the defaults that a project's lock starts from."""

import re
from typing import Annotated

import msgspec

from toyforge.base import documents
from toyforge.toolchain.model import PINNED, SOURCE_NAMES

_RELEASE_PREFIX = "prebuilt-"
_RELEASE_NAME = re.compile(rf"{_RELEASE_PREFIX}([1-9]\d{{0,2}}(\.\d+\.\d+)?)", re.ASCII)


class CondaDefaults(documents.Record, frozen=True):
    channel: str
    glibc: str
    linux: str
    build_tools: tuple[str, ...]
    libstdcxx: dict[int, int] = msgspec.field(default_factory=dict)
    left_out: tuple[Annotated[str, msgspec.Meta(pattern=r"^[\w.-]+ \d[\d.]* \w+$")], ...] = ()
    for_projects: tuple[str, ...] = ()
    oldest_llvm: int = 0
    oldest_clang: int = 0
    other_clangs: tuple[int, ...] = ()

    def tool_specs(self, version: str) -> tuple[str, ...]:
        """Return the compiler of this release, and the other tools of a build."""
        return (f"clangxx=={version}", f"lld=={version}", *self.build_tools)

    def project_specs(self, version: str) -> tuple[str, ...]:
        """Return the packages that projects use and Toy does not need."""
        return tuple(spec.replace("{version}", version) for spec in self.for_projects)

    def release_specs(self, version: str, llvm: tuple[str, ...] = ()) -> tuple[str, ...]:
        """`llvm` asks for the libraries, the compiler and the linker. By default, all are of this release."""
        llvm = llvm or tuple(f"{name}=={version}" for name in ("mlir", "llvmdev", "clangxx", "lld"))
        return (*llvm, *self.build_tools, *self.project_specs(version))

    def left_out_of(self, version: str) -> tuple[str, ...]:
        return tuple(each for each in self.left_out if each.split()[1] == version)


class SourceDefaults(documents.Record, frozen=True):
    version: str
    tag: str
    commit: str
    url: str
    sha256: str
    compiler: str
    unpack: tuple[str, ...]
    skip: tuple[str, ...]
    options: dict[str, str]
    targets: tuple[str, ...]
    components: tuple[str, ...]
    repository: str = ""
    essential_targets: tuple[str, ...] = ()


class ReleaseSource(documents.Record, frozen=True):
    url: str
    sha256: str | None = None
    """Of the archive at `url`."""
    files: str | None = None
    """Of the files in it that parts are built from."""


class Catalog(documents.Record, frozen=True):
    default: str
    basic_probes: tuple[str, ...]
    conda: CondaDefaults
    prebuilt: dict[str, str]
    """The version of each built-in release, by its name."""
    source: SourceDefaults
    release_sources: dict[str, ReleaseSource] = msgspec.field(default_factory=dict)
    """By version, oldest first."""
    part_packages: dict[str, tuple[str, ...]] = msgspec.field(default_factory=dict)
    """The specs of each part that is made of conda packages."""

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.prebuilt, *SOURCE_NAMES)

    def spelled(self, choice: str) -> str:
        """Return a pin's name in its own letter case, and any other choice, such as a path, as it is."""
        if number_in(choice.lower()):
            return choice.lower()
        return {name.lower(): name for name in (*self.names, PINNED)}.get(choice.lower(), choice)


def release_name(number: int | str) -> str:
    """Return the name that asks for a major, or for a whole version."""
    return f"{_RELEASE_PREFIX}{number}"


def number_in(name: str) -> str | None:
    """Return the 19 of prebuilt-19, or the 19.1.7 of prebuilt-19.1.7. Any other kind of name has none."""
    match = _RELEASE_NAME.fullmatch(name)
    return match[1] if match else None
