"""A project's own pin. toyforge.yaml states it, and toyforge.lock is its lock."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from toyforge.base import addresses, console, documents, settings
from toyforge.base.errors import DocumentError, LaterFormatError, ToolchainError, UsageError
from toyforge.base.file_locks import locked
from toyforge.base.files import files_ending_in
from toyforge.base.settings import LlvmSettings
from toyforge.toolchain.builtin_pin import BuiltinRelease, shipped_packages, solved_packages
from toyforge.toolchain.lock import Lock, contradiction_in, differences
from toyforge.toolchain.model import PINNED, Toolchain, host_platform
from toyforge.toolchain.named_pin import NamedPin
from toyforge.toolchain.pin import Pin, pin_of, problem_with
from toyforge.toolchain.relock.lock_maker import make_lock, with_host
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import patches
from toyforge.toolchain.source.plan import SourcePlan
from toyforge.toolchain.store import Store


@dataclass(frozen=True)
class ProjectPin(NamedPin):
    site: Site
    settings_file: Path
    llvm: LlvmSettings | None = None
    packages: tuple[str, ...] = ()
    team_store: str | None = None
    """The folder or URL through which the team shares the toolchain."""
    revise: Callable[[Lock], Lock] | None = None
    """Gives the lock as it will be after a build that is being planned. The file changes only once that succeeds."""

    @property
    def name(self) -> str:
        return PINNED

    @property
    def lock_file(self) -> Path:
        return self.settings_file.with_suffix(".lock")

    @property
    def exists(self) -> bool:
        """Whether the project names its own LLVM, or has the lock of one."""
        return bool(self.llvm or self.packages) or self.lock_file.is_file()

    @property
    def is_release(self) -> bool:
        return bool(self._checked_llvm().version)

    def pin(self) -> Pin:
        return pin_of(self._checked_llvm(), self._patches(), self.packages)

    def plan(self) -> SourcePlan:
        llvm = self._checked_llvm()
        address = llvm.repository or llvm.source or ""
        is_for_ssh = llvm.repository and addresses.is_for_ssh(address)
        return self._plan(address if is_for_ssh else settings.located(self.settings_file, address), self._patches())

    def read_lock(self) -> Lock:
        """Refuse a lock that contradicts itself or the settings."""
        pin, file = self.pin(), self.lock_file
        remedy = f"Run `toyforge toolchain-lock`, and commit {file.name}."
        if not file.is_file():
            raise ToolchainError(f"{self.settings_file} pins an LLVM, and there is no {file.name}", remedy)
        lock = _parse(file)
        if keys := differences(lock.pin, pin):
            raise ToolchainError(f"{file} no longer matches {self.settings_file.name}: {keys} changed", remedy)
        if fault := contradiction_in(lock):
            raise _contradiction(file, fault)
        return self.revise(lock) if self.revise else lock

    def needing(self, needs: Iterable[str]) -> Self:
        """Return the pin of a toolchain that has these too. One that does not follow the project stays as it is."""
        if (locked_needs := self.lock_for_host().needs) is None:
            return self
        all_needs = (*locked_needs, *needs)
        return replace(self, revise=lambda lock: lock.with_needs(all_needs))

    def whole(self) -> Self:
        self.lock_for_host()
        return replace(self, revise=lambda lock: lock.with_needs(None))

    def store_revision(self) -> None:
        """Write the lock of the toolchain that `needing` or `whole` has planned, now that it is built."""
        if not self.revise:
            return
        with self.changing_lock():
            stored = replace(self, revise=None).read_lock()
            if not self.write_lock(self.revise(stored)):
                return
        console.say(f"{self.lock_file.name} now describes the new toolchain; commit it")
        if any(entry.published for entry in stored.platforms.values()):
            console.say("It is not published yet. `toyforge toolchain-publish` shares it with your team.")
        if earlier := Store(self.site).with_identity(stored.identity):
            console.say(f"If nothing else uses it, `toyforge toolchain-remove {earlier.manifest.id}` frees the old one")

    def lock_for_host(self) -> Lock:
        if (lock := self.read_lock()).covers_host:
            return lock
        with self.changing_lock():
            if not (lock := self.read_lock()).covers_host:
                console.say(f"{self.lock_file.name} has no entry for {host_platform()}, so one is made now")
                self.write_lock(lock := with_host(self.site, lock))
                console.say(f"Added {host_platform()} to {self.lock_file}; commit it, so that others get the same")
        return lock

    def relock(self, platforms: Sequence[str] = (), update: bool = False, needs: Sequence[str] = ()) -> bool:
        """Bring the lock in line with the settings, and return whether it changed."""
        with self.changing_lock():
            return self.write_lock(make_lock(self.site, self.pin(), self.lock_file, platforms, update, needs))

    def write_lock(self, lock: Lock) -> bool:
        """Return whether the file had to change. One that only differs in its layout stays."""
        with suppress(DocumentError, FileNotFoundError):
            if lock == _parse(self.lock_file):
                return False
        documents.write_json(self.lock_file, lock)
        return True

    def changing_lock(self) -> AbstractContextManager[None]:
        """Hold the lock file from reading it to writing it, so that two runs lose nothing of each other's."""
        return locked(self.lock_file.parent, f"changing {self.lock_file.name}")

    def installed(self) -> Toolchain | None:
        """Only the lock's own identity serves, under whichever name it was installed."""
        lock = self.read_lock()
        toolchain = Store(self.site).with_identity(lock.identity) if lock.covers_host else None
        if toolchain:
            self.require_version(toolchain.manifest.version)
        return toolchain

    def require_version(self, version: str) -> None:
        """A toolchain is found by its packages' hashes, so a lock with other names for them would pass for it."""
        if (pinned := self._checked_llvm().version) and version != pinned:
            raise DocumentError(
                f"toyforge.lock contradicts itself: it pins LLVM {pinned}, and has the hashes of {version}",
                "Restore it with git, or run `toyforge toolchain-lock --update`.",
            )

    def is_downloadable(self) -> bool:
        lock = self.read_lock()
        return self.is_release or bool(self.team_store and lock.covers_host and lock.entry.published)

    def not_built(self) -> ToolchainError:
        return ToolchainError(
            f"the LLVM that {self.settings_file.name} pins is not built yet",
            f"`toyforge llvm-build` builds it, in {self.plan().cost}. "
            "After that, `toyforge toolchain-publish` spares your team the same.",
        )

    def same_builtin(self) -> BuiltinRelease | None:
        """Return the built-in release that has exactly this lock's packages, if there is one."""
        inputs = self.lock_for_host().entry.conda.inputs
        site, platform = self.site, host_platform()
        locked = shipped_packages(site, platform) | solved_packages(site, platform) if self.is_release else {}
        return next((BuiltinRelease(site, name) for name, each in locked.items() if each.inputs == inputs), None)

    def _checked_llvm(self) -> LlvmSettings:
        file, lock = self.settings_file, self.lock_file
        if not self.llvm and lock.is_file():
            remedy = f"Restore that key, or run `toyforge init`. To use toyforge's own pin, delete {lock.name}."
            raise UsageError(f"{lock} does not match {file}, which has no `llvm:`", remedy)
        if not self.llvm:
            raise UsageError(f"{file} pins no LLVM", "`toyforge init` does, and `packages` need that.")
        if problem := problem_with(self.llvm, self.packages):
            raise UsageError(f"{file}: {problem}", "docs/pins.md describes the keys.")
        return self.llvm

    def _patches(self) -> tuple[patches.Patch, ...]:
        """Return the patches in their order. A folder stands for its *.patch files, by name."""
        files: list[Path] = []
        for name in self._checked_llvm().patches:
            if not (path := Path(settings.located(self.settings_file, name))).exists():
                raise UsageError(f"{self.settings_file} names the patch {path}, and there is no such file")
            files += files_ending_in(path, ".patch") if path.is_dir() else [path]
        return tuple(map(patches.read, files))


def _parse(file: Path) -> Lock:
    """Return the lock as it is written, whether or not that makes sense."""

    def without_repeats(pairs: list[tuple[str, object]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise _contradiction(file, f"it has `{key}` twice in one place")

    try:
        lock = documents.read(file, Lock)
    except LaterFormatError:
        raise
    except DocumentError as error:
        if re.search(rb"(?m)^>{7}", file.read_bytes()):
            remedy = "`toyforge toolchain-lock` resolves it, and keeps all that still fits from both sides."
            raise DocumentError(f"{file} has a merge conflict", remedy) from None
        raise DocumentError(error.cause, "Restore it with git, or run `toyforge toolchain-lock`.") from None
    # A JSON parser would take the last of two values, without a word.
    json.loads(file.read_bytes(), object_pairs_hook=without_repeats)
    return lock


def _contradiction(file: Path, fault: str) -> DocumentError:
    remedy = "`toyforge toolchain-lock` mends it, and keeps all that still fits."
    return DocumentError(f"{file} contradicts itself: {fault}", remedy)
