"""The contents of llvm/toolchains.yaml."""

from typing import Annotated

import msgspec

from toyforge.base import documents
from toyforge.base.workspace import Workspace


class CondaPins(documents.Record, frozen=True):
    channel: str
    glibc: str
    linux: str
    build_tools: tuple[str, ...]
    libstdcxx: Annotated[dict[int, int], msgspec.Meta(min_length=1)]
    left_out: tuple[Annotated[str, msgspec.Meta(pattern=r"^[\w.-]+ \d[\d.]* \w+$")], ...] = ()
    for_projects: tuple[str, ...] = ()


class SourcePins(documents.Record, frozen=True):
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


class Pins(documents.Record, frozen=True):
    default: str
    basic_probes: tuple[str, ...]
    conda: CondaPins
    prebuilt: dict[str, str]
    source: SourcePins


def load_pins(workspace: Workspace) -> Pins:
    return documents.read(workspace.llvm / "toolchains.yaml", Pins)
