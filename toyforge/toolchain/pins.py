"""The contents of llvm/toolchains.yaml."""

from toyforge.base import documents
from toyforge.base.workspace import Workspace


class CondaPins(documents.Record, frozen=True):
    channel: str
    glibc: str
    linux: str
    build_tools: tuple[str, ...]


class Pins(documents.Record, frozen=True):
    default: str
    conda: CondaPins
    prebuilt: dict[str, str]


def load_pins(workspace: Workspace) -> Pins:
    return documents.read(workspace.llvm / "toolchains.yaml", Pins)
