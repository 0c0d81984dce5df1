"""What all pins that have a name have in common: the way from their lock to a toolchain."""

import sys
from abc import ABC, abstractmethod
from pathlib import Path

from toyforge.base import documents, machine
from toyforge.base.errors import ToolchainError
from toyforge.toolchain.lock import Lock
from toyforge.toolchain.model import SOURCE_PATCHED, Toolchain
from toyforge.toolchain.pin import Pin
from toyforge.toolchain.site import Site
from toyforge.toolchain.source.patches import Patch
from toyforge.toolchain.source.plan import (
    MEMORY_PER_COMPILE,
    MEMORY_PER_LINK,
    Archive,
    Commit,
    SourceFolders,
    SourcePlan,
)


def compile_jobs(site: Site) -> int:
    """Return how many of LLVM's files compile at once."""
    return site.jobs or machine.jobs_for(MEMORY_PER_COMPILE) + site.compiler_cache.remote_slots


class NamedPin(ABC):
    """A pin, and the place where its lock is kept. Making one reads nothing, and none of its methods installs."""

    site: Site

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def is_release(self) -> bool:
        """Whether it is prebuilt. Any other is built from a source."""

    @abstractmethod
    def pin(self) -> Pin: ...

    @abstractmethod
    def read_lock(self) -> Lock:
        """Return the lock as it is stored, without the network. It may lack this machine's platform."""

    @abstractmethod
    def lock_for_host(self) -> Lock:
        """Return the lock, having solved and stored this machine's entry if that was missing."""

    @abstractmethod
    def installed(self) -> Toolchain | None:
        """Return its toolchain if the cache has it."""

    def earlier(self) -> Toolchain | None:
        """Return an installed toolchain from an earlier lock, if one may serve until today's can be installed."""
        return None

    def is_downloadable(self) -> bool:
        """Say, without the network, whether its toolchain can be had without building it."""
        return self.is_release

    def not_built(self) -> ToolchainError:
        """Return the error for a source that nobody has built."""
        build = "llvm-build --patches" if self.name == SOURCE_PATCHED else "llvm-build"
        return ToolchainError(
            f"the {self.name} toolchain is not installed",
            f"Build it with `toyforge {build}`, or pass `--toolchain {self.site.catalog.default}`.",
        )

    def _plan(self, address: str, patches: tuple[Patch, ...]) -> SourcePlan:
        """Plan the build of a source on this machine. The lock has neither its address nor the text of its patches."""
        site, lock = self.site, self.lock_for_host()
        assert lock.recipe, "a release is not built"
        pin, entry = lock.pin, lock.entry
        return SourcePlan(
            name=self.name,
            inputs=lock.inputs_of(entry),
            origin=Commit(address, pin.commit) if pin.commit else Archive(address, pin.sha256 or ""),
            folders=SourceFolders.for_options(site.catalog.source, lock.options),
            patches=patches,
            options=lock.options,
            targets=lock.targets,
            needs=lock.needs,
            components=lock.recipe.components,
            tools=entry.conda,
            packages=entry.with_packages,
            work=site.cache / "llvm-builds" / documents.fingerprint(lock.object_inputs_of(entry))[:12],
            compile_jobs=compile_jobs(site),
            link_jobs=machine.jobs_for(MEMORY_PER_LINK),
            python=str(Path(sys.executable).resolve()),
        )
