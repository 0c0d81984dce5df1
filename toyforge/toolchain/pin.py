"""A pin: which LLVM is asked for. It holds no address, since one may change and may hold a secret."""

import re
from collections.abc import Iterable

import msgspec

from toyforge.base import documents
from toyforge.base.settings import LlvmSettings
from toyforge.toolchain.source.patches import Patch
from toyforge.toolchain.source.plan import COMMIT_PATTERN, RESERVED_OPTIONS

_RELEASE = r"\d+\.\d+\.\d+"
_PACKAGE = r"\w[\w.+-]*([ =<>!~][\w.*,|=<>!~+ -]*)?"
# What these options add is used without being named in a project.
_ADDS_TO_THE_SDK = re.compile(r"LLVM_(ENABLE|EXTERNAL)_(PROJECTS|RUNTIMES)|\w+_DYLIB|MLIR_ENABLE_BINDINGS_PYTHON")


class PinnedPatch(documents.Record, frozen=True):
    name: str
    sha256: str


class Pin(documents.Record, frozen=True, omit_defaults=True):
    version: str | None = None
    """Of a prebuilt release. Any other pin is built from a source."""
    commit: str | None = None
    sha256: str | None = None
    """Of a source archive."""
    patches: tuple[PinnedPatch, ...] = ()
    options: dict[str, str] = msgspec.field(default_factory=dict)
    targets: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()

    @property
    def follows_project(self) -> bool:
        """Whether it may be built with only what the project is found to need."""
        turned_on = (name for name, value in self.options.items() if value.upper() not in ("", "OFF", "0", "MLIR"))
        return bool(self.commit) and not self.targets and not any(map(_ADDS_TO_THE_SDK.fullmatch, turned_on))


def pin_of(llvm: LlvmSettings, patches: Iterable[Patch] = (), packages: Iterable[str] = ()) -> Pin:
    """Return the pin in its one spelling, so that two that mean the same are equal."""
    return Pin(
        version=str(llvm.version) if llvm.version else None,
        commit=llvm.commit and llvm.commit.lower(),
        sha256=llvm.sha256 and llvm.sha256.lower(),
        patches=tuple(PinnedPatch(patch.name, patch.sha256) for patch in patches),
        options={name: _for_cmake(value) for name, value in sorted(llvm.options.items())},
        targets=tuple(sorted(set(llvm.targets))),
        packages=tuple(sorted(set(packages))),
    )


def problem_with(llvm: LlvmSettings, packages: tuple[str, ...]) -> str | None:
    """Say why these settings make no pin, if they do not."""
    kinds = (llvm.version, llvm.repository or llvm.commit, llvm.source or llvm.sha256)
    reserved = sorted(RESERVED_OPTIONS.intersection(llvm.options))
    # No message repeats a package, which may be a URL with a token.
    checks = {
        "`llvm:` takes one of `version`, `repository` with `commit`, and `source` with `sha256`": (
            sum(map(bool, kinds)) == 1
            and bool(llvm.repository) == bool(llvm.commit)
            and bool(llvm.source) == bool(llvm.sha256)
        ),
        f"`version` takes a whole release, such as 21.1.8, not {llvm.version}": _fits(_RELEASE, llvm.version),
        f"`commit` takes all 40 hexadecimal digits, not {llvm.commit}": _fits(COMMIT_PATTERN, llvm.commit),
        f"`sha256` takes 64 hexadecimal digits, not {llvm.sha256}": _fits("[0-9a-f]{64}", llvm.sha256),
        "a prebuilt `version` takes no patches, options or targets; pin `repository` and `commit` for those": not (
            llvm.version and (llvm.patches or llvm.options or llvm.targets)
        ),
        f"toyforge sets {', '.join(reserved)} itself": not reserved,
        "`options` takes names of CMake variables, with no -D": all(_fits(r"\w+", name) for name in llvm.options),
        "`packages` takes names from conda-forge, such as gtest or gtest>=1.15": all(
            re.fullmatch(_PACKAGE, each) for each in packages
        ),
    }
    return next((problem for problem, is_fine in checks.items() if not is_fine), None)


def _fits(pattern: str, value: object) -> bool:
    return value is None or bool(re.fullmatch(pattern, str(value), re.IGNORECASE))


def _for_cmake(value: str | int | tuple[str, ...]) -> str:
    """YAML reads ON and OFF as booleans."""
    if isinstance(value, bool):
        return "ON" if value else "OFF"
    return ";".join(value) if isinstance(value, tuple) else str(value)
