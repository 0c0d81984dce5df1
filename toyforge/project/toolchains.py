"""Hands a workspace's settings to the toolchain layer."""

from toyforge.base.workspace import Workspace
from toyforge.toolchain import environment, select
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import PINNED, SOURCE_NAMES, Toolchain
from toyforge.toolchain.pinned import provide
from toyforge.toolchain.pins import load_pins


def ensure_toolchain(workspace: Workspace) -> Toolchain:
    """Return the toolchain that the settings choose, installing it if that only takes a download."""
    return select.ensure(workspace)


def host_environment(workspace: Workspace) -> BuildEnvironment:
    return environment.host_environment(workspace)


def require_known(workspace: Workspace, choice: str) -> None:
    """Refuse a name that no toolchain has, without installing anything."""
    select.find(workspace, load_pins(workspace), choice)


def usual_choices(workspace: Workspace) -> list[str]:
    """Return the project's own pin if it is none of the others, toyforge's prebuilt ones, and its source builds."""
    pins = load_pins(workspace)
    has_own = workspace.has_pin and not provide.own_name(workspace, pins, provide.host_target(workspace, pins))
    built = [name for name in SOURCE_NAMES if select.find(workspace, pins, name)]
    return [*([PINNED] if has_own else []), *pins.prebuilt, *built]
