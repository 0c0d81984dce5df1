"""The ways in which one project can be built."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Variant:
    """Each variant has a build tree of its own, so that switching back compiles nothing."""

    debug: bool = False

    @property
    def tree_suffix(self) -> str:
        return "-debug" if self.debug else ""
