"""The toolchain that a project's lock describes for one platform."""

from dataclasses import dataclass, replace

import msgspec

from toyforge.base import documents
from toyforge.base.errors import DocumentError
from toyforge.base.workspace import Workspace
from toyforge.toolchain import llvm_build
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.pinned.pin import Pin, patches_of, source_address
from toyforge.toolchain.pinned.records import Entry, ProjectLock, Recipe
from toyforge.toolchain.pins import Pins, SourcePins
from toyforge.toolchain.source.git import Commit
from toyforge.toolchain.source.plan import SourcePlan
from toyforge.toolchain.store import Store


@dataclass(frozen=True)
class Target:
    pin: Pin
    entry: Entry
    plan: SourcePlan | None
    """None for a prebuilt release."""

    @property
    def identity(self) -> str:
        return documents.fingerprint(self.plan.inputs if self.plan else self.entry.conda.inputs)

    @property
    def published_sha256(self) -> str | None:
        published = self.entry.published
        return published.sha256 if published and published.identity == self.identity else None

    def installed(self, workspace: Workspace) -> Toolchain | None:
        toolchain = Store(workspace).with_identity(self.identity)
        if toolchain:
            self.require_version(toolchain.manifest.version)
        return toolchain

    def require_version(self, version: str) -> None:
        """A toolchain is found by its packages' hashes, so a lock with other names for them would pass for it."""
        if self.pin.version and version != self.pin.version:
            raise DocumentError(
                f"toyforge.lock contradicts itself: it pins LLVM {self.pin.version}, and has the hashes of {version}",
                "Restore it with git, or run `toyforge toolchain-lock --update`.",
            )


def target_of(workspace: Workspace, pins: Pins, lock: ProjectLock, entry: Entry) -> Target:
    pin = lock.pin
    if not lock.recipe:
        return Target(pin, entry, None)
    address = source_address(workspace)
    plan = replace(
        llvm_build.plan_for(workspace, _source_pins(pins.source, pin, lock.recipe), entry.conda),
        archive="" if pin.commit else address,
        sha256=pin.sha256 or "",
        commit=Commit(address, pin.commit) if pin.commit else None,
        patches=patches_of(workspace),
        packages=entry.with_packages,
        is_pinned=True,
    )
    return Target(pin, entry, plan)


def _source_pins(own: SourcePins, pin: Pin, recipe: Recipe) -> SourcePins:
    """Which folders are unpacked changes nothing in the result, so it is not locked."""
    options = recipe.options | pin.options
    projects = ";".join(options.get(name, "") for name in ("LLVM_ENABLE_PROJECTS", "LLVM_ENABLE_RUNTIMES")).split(";")
    runtimes = ["runtimes"] if options.get("LLVM_ENABLE_RUNTIMES") else []

    def is_skipped(folder: str) -> bool:
        kind = folder.rpartition("/")[2].removeprefix("unit").removesuffix("s")
        return options.get(f"LLVM_INCLUDE_{kind.upper()}S", "ON").upper() in ("OFF", "0", "FALSE", "NO")

    return msgspec.structs.replace(
        own,
        # Later commits of LLVM take some headers from libc/.
        unpack=tuple(dict.fromkeys(filter(None, (*own.unpack, "libc", *projects, *runtimes)))),
        skip=(*filter(is_skipped, own.skip), "libc/docs", "libc/test"),
        options=options,
        targets=tuple(sorted({*pin.targets, *recipe.essential_targets})) if pin.targets else (),
        components=recipe.components,
    )
