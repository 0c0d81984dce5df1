"""A toolchain, and the manifest that says what it was made from."""

import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from toyforge.base import documents
from toyforge.base.errors import ToolchainError
from toyforge.base.machine import HOST
from toyforge.base.paths import require_buildable

MANIFEST_NAME = "toyforge-toolchain.json"
TOOLS_FOLDER = "tools"
"""Where a source toolchain keeps the compiler, CMake and ninja that built it."""
TOOLCHAIN_LINK = "toolchain"
"""In an overlay, the link to the toolchain that it lies over."""

SOURCE, SOURCE_PATCHED = SOURCE_NAMES = ("source", "source-patched")
PINNED = "pinned"
"""The name of the toolchain that a project's own settings and lock describe."""

Kind = Literal["prebuilt", "source", "external"]


class Manifest(documents.Record, frozen=True, omit_defaults=True):
    name: Annotated[str, msgspec.Meta(pattern=r"^\w[\w.-]*$")]
    kind: Kind
    version: str
    platform: str
    assertions: bool
    rtti: bool
    inputs: dict[str, Any]
    """All that the contents depend on."""
    identity: str
    """The fingerprint of `inputs`."""
    has_mlir: bool = True

    @property
    def id(self) -> str:
        return toolchain_id(self.name, self.identity)

    @property
    def name_anywhere(self) -> str:
        """A name for it that holds outside its project, where `pinned` would mean another toolchain."""
        return self.id if self.name == PINNED else self.name


@dataclass(frozen=True)
class Toolchain:
    prefix: Path
    manifest: Manifest

    @property
    def tool_folders(self) -> tuple[Path, ...]:
        """What goes at the front of PATH."""
        folders = (self.prefix / "bin", self.prefix / "libexec" / "llvm", self.prefix / TOOLS_FOLDER / "bin")
        return tuple(folder for folder in folders if folder.is_dir())

    @property
    def search_path(self) -> str:
        return os.pathsep.join([*map(str, self.tool_folders), os.environ.get("PATH", os.defpath)])

    def __str__(self) -> str:
        origin = self.prefix if self.manifest.kind == "external" else self.manifest.name
        return f"{title_of(self.manifest.version, self.manifest.has_mlir)} ({origin})"


def title_of(version: str, has_mlir: bool) -> str:
    return f"{'LLVM/MLIR' if has_mlir else 'LLVM'} {version}"


def toolchain_id(name: str, identity: str) -> str:
    """Return the name of the toolchain's folder, which also tells apart toolchains of one name."""
    return f"{name}-{identity[:12]}"


def host_platform() -> str:
    """Return this machine's platform as conda spells it."""
    return HOST.conda_name


def describe(prefix: Path, name: str, kind: Kind, inputs: dict[str, Any]) -> Manifest:
    """Make the manifest of an install, taking version and options from what it tells CMake."""
    config = cmake_config(prefix, "llvm", "LLVMConfig.cmake").read_text(encoding="utf-8", errors="replace")
    values = dict(re.findall(r'(?m)^set\((LLVM_\w+) "?([^")\n]*)"?\)', config))

    def is_on(option: str) -> bool:
        return values.get(option, "").upper() in ("ON", "1", "YES", "TRUE", "Y")

    return Manifest(
        name=name,
        kind=kind,
        version=values.get("LLVM_PACKAGE_VERSION", "unknown"),
        platform=host_platform(),
        assertions=is_on("LLVM_ENABLE_ASSERTIONS"),
        rtti=is_on("LLVM_ENABLE_RTTI"),
        inputs=inputs,
        identity=documents.fingerprint(inputs),
        has_mlir=_has_mlir(prefix),
    )


def cmake_config(prefix: Path, package: str, file_name: str) -> Path:
    for libraries in ("lib", "lib64"):
        if (config := prefix / libraries / "cmake" / package / file_name).is_file():
            return config
    raise ToolchainError(
        f"{prefix} is not an MLIR install: it has no lib/cmake/{package}/{file_name}",
        "Name the folder that holds bin/, include/ and lib/, such as /usr/lib/llvm-22.",
    )


def _has_mlir(prefix: Path) -> bool:
    return any(prefix.glob("lib*/cmake/mlir/MLIRConfig.cmake"))


def has_clang_before_20(prefix: Path) -> bool:
    return any(prefix.glob("lib/clang/1[0-9]*"))


def require_usable_prefix(prefix: Path) -> None:
    require_buildable(prefix, "the toolchain", "Use another folder for it.", holds_tools=True)


def read_manifest(prefix: Path) -> Manifest | None:
    """Return the manifest in `prefix`, or None if it is missing or damaged."""
    return documents.read_or_none(prefix / MANIFEST_NAME, Manifest)


def repair_remedy(prefix: Path) -> str:
    """Say how to mend a toolchain that toyforge put outside its cache."""
    where = shlex.quote(str(prefix))
    return (
        f"`toyforge toolchain-import ARCHIVE --prefix {where}` restores its files. "
        f"If it came from `llvm-build`, remove the folder and run that again."
    )


def open_prefix(prefix: Path) -> Toolchain:
    """Open any install of MLIR or of LLVM alone, made by toyforge or not. An overlay stands for its toolchain."""
    if (prefix / TOOLCHAIN_LINK).is_symlink() and (prefix / "lib/cmake/llvm/original").is_symlink():
        prefix = prefix / (prefix / TOOLCHAIN_LINK).readlink()
    if (prefix / MANIFEST_NAME).is_file():
        if not (manifest := read_manifest(prefix)):
            raise ToolchainError(f"{prefix / MANIFEST_NAME} is damaged", repair_remedy(prefix))
        return Toolchain(prefix, manifest)
    # A package upgrade rewrites this file, and so gets a build tree of its own.
    package = "MLIR" if _has_mlir(prefix) else "LLVM"
    config = cmake_config(prefix, package.lower(), f"{package}Config.cmake")
    inputs = {"prefix": str(prefix), "modified": config.stat().st_mtime_ns}
    return Toolchain(prefix, describe(prefix, "external", "external", inputs))
