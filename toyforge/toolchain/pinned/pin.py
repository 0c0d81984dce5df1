"""What a project's settings ask for, checked, and less the addresses, which may change and may hold secrets."""

import re
from pathlib import Path

import msgspec

from toyforge.base import addresses, documents, settings
from toyforge.base.errors import UsageError
from toyforge.base.files import files_ending_in
from toyforge.base.settings import LlvmSettings
from toyforge.base.workspace import Workspace
from toyforge.toolchain.source import patches
from toyforge.toolchain.source.git import COMMIT_PATTERN
from toyforge.toolchain.source.plan import RESERVED_OPTIONS

_RELEASE = r"\d+\.\d+\.\d+"
_PACKAGE = r"\w[\w.+-]*([ =<>!~][\w.*,|=<>!~+ -]*)?"


class PinnedPatch(documents.Record, frozen=True):
    name: str
    sha256: str


class Pin(documents.Record, frozen=True, omit_defaults=True):
    version: str | None = None
    commit: str | None = None
    sha256: str | None = None
    """Of a source archive."""
    patches: tuple[PinnedPatch, ...] = ()
    options: dict[str, str] = msgspec.field(default_factory=dict)
    targets: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()

    def differences(self, other: "Pin") -> list[str]:
        return [key for key in self.__struct_fields__ if getattr(self, key) != getattr(other, key)]


def pin_of(workspace: Workspace) -> Pin:
    llvm, packages = _llvm_settings(workspace), workspace.settings.packages
    if problem := _problem_with(llvm, packages):
        raise UsageError(f"{workspace.settings_file}: {problem}", "docs/pins.md describes the keys.")
    return Pin(
        version=str(llvm.version) if llvm.version else None,
        commit=llvm.commit and llvm.commit.lower(),
        sha256=llvm.sha256 and llvm.sha256.lower(),
        patches=tuple(PinnedPatch(patch.name, patch.sha256) for patch in patches_of(workspace)),
        options={name: _for_cmake(value) for name, value in sorted(llvm.options.items())},
        targets=tuple(sorted(set(llvm.targets))),
        packages=tuple(sorted(set(packages))),
    )


def patches_of(workspace: Workspace) -> tuple[patches.Patch, ...]:
    """Return the patches in their order. A folder stands for its *.patch files, by name."""
    files: list[Path] = []
    for name in _llvm_settings(workspace).patches:
        if not (path := Path(settings.located(workspace.settings_file, name))).exists():
            raise UsageError(f"{workspace.settings_file} names the patch {path}, and there is no such file")
        files += files_ending_in(path, ".patch") if path.is_dir() else [path]
    return tuple(map(patches.read, files))


def source_address(workspace: Workspace) -> str:
    """Return where the pinned source is: its repository, or its archive."""
    llvm = _llvm_settings(workspace)
    address = llvm.repository or llvm.source or ""
    is_for_ssh = llvm.repository and addresses.is_for_ssh(address)
    return address if is_for_ssh else settings.located(workspace.settings_file, address)


def _llvm_settings(workspace: Workspace) -> LlvmSettings:
    if workspace.settings.llvm:
        return workspace.settings.llvm
    file, lock = workspace.settings_file, workspace.lock_file
    if lock.is_file():
        remedy = f"Restore that key, or run `toyforge init`. To use toyforge's own pin, delete {lock.name}."
        raise UsageError(f"{lock} does not match {file}, which has no `llvm:`", remedy)
    raise UsageError(f"{file} pins no LLVM", "`toyforge init` does, and `packages` need that.")


def _problem_with(llvm: LlvmSettings, packages: tuple[str, ...]) -> str | None:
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
