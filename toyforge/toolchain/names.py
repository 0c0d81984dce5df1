"""How a toolchain's name may be typed."""

from toyforge.toolchain.model import PINNED, SOURCE_NAMES
from toyforge.toolchain.pins import Pins


def spelled(pins: Pins, choice: str) -> str:
    """Return one of toyforge's names in its own letter case, and any other choice, such as a path, as it is."""
    names = {name.lower(): name for name in (*pins.prebuilt, *SOURCE_NAMES, PINNED)}
    return names.get(choice.lower(), choice)
