"""Finds or installs a project's own toolchain. Only `llvm-build` starts a build."""

from dataclasses import replace
from pathlib import Path

from toyforge.base.errors import ToolchainError, UsageError
from toyforge.base.workspace import Workspace
from toyforge.toolchain import prebuilt
from toyforge.toolchain.llvm_build import Request
from toyforge.toolchain.model import PINNED, Toolchain, host_platform
from toyforge.toolchain.pinned.lock import contradiction, read_lock
from toyforge.toolchain.pinned.locking import lock_for_host
from toyforge.toolchain.pinned.pin import pin_of
from toyforge.toolchain.pinned.records import ProjectLock
from toyforge.toolchain.pinned.target import Target, target_of
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.source import resources


def find(workspace: Workspace, pins: Pins) -> Toolchain | None:
    lock = read_lock(workspace)
    return _checked_target(workspace, pins, lock).installed(workspace) if host_platform() in lock.platforms else None


def needs_no_build(workspace: Workspace) -> bool:
    """Say, without the network, whether the pin is a release or has been published."""
    lock = read_lock(workspace)
    entry = lock.platforms.get(host_platform())
    return bool(lock.pin.version or (workspace.settings.toolchain_store and entry and entry.published))


def host_target(workspace: Workspace, pins: Pins) -> Target:
    return _checked_target(workspace, pins, lock_for_host(workspace, pins))


def _checked_target(workspace: Workspace, pins: Pins, lock: ProjectLock) -> Target:
    """A release is known by its packages. Only `published` can show that a source's entry is of another commit."""
    target = target_of(workspace, pins, lock, lock.platforms[host_platform()])
    if target.plan and target.entry.published and not target.published_sha256:
        raise contradiction(workspace, f"what it has as published for {host_platform()} was built from another pin")
    return target


def source_target(workspace: Workspace, request: Request) -> Target | None:
    """Return the project's pinned source, unless it has none or `request` asks for another."""
    if not workspace.has_pin or replace(request, full=False) != Request() or pin_of(workspace).version:
        return None
    target = host_target(workspace, load_pins(workspace))
    if request.full and target.pin.targets:
        remedy = "Remove them, and run `toyforge toolchain-lock`."
        raise UsageError(f"--full would build more than the `targets` that {workspace.settings_file} pins", remedy)
    return target


def without_building(
    workspace: Workspace, target: Target, prefix: Path | None = None, fetch: bool = True
) -> Toolchain | None:
    """Return the toolchain if the cache or the team's store has it."""
    from toyforge.toolchain.pinned import team_store

    installed = None if prefix else target.installed(workspace)
    return installed or (team_store.fetch(workspace, target, prefix) if fetch else None)


def install(workspace: Workspace, pins: Pins, target: Target) -> Toolchain:
    """Take it from the team's store, or else from the channel."""
    if toolchain := without_building(workspace, target):
        return toolchain
    if target.plan:
        raise ToolchainError(
            f"the LLVM that {workspace.settings_file.name} pins is not built yet",
            f"`toyforge llvm-build` builds it, in {resources.cost_of(target.plan)}. "
            "After that, `toyforge toolchain-publish` spares your team the same.",
        )
    name = own_name(workspace, pins, target) or PINNED
    return prebuilt.install_lock(workspace, target.entry.conda, name, target.pin.version or "")


def own_name(workspace: Workspace, pins: Pins, target: Target) -> str | None:
    """Return the name of toyforge's own prebuilt toolchain that is the same as this one, if there is one."""
    locks = prebuilt.own_locks(workspace, pins, host_platform()) if not target.plan else {}
    return next((name for name, lock in locks.items() if lock.inputs == target.entry.conda.inputs), None)
