"""The names of Toy's programs as CMake targets, and where they appear in build/."""

from pathlib import Path

from toyforge.tutorial.generator.catalog import Catalog

TOOLS = ("toy-opt", "toy-lsp-server")


def compiler_target(chapter: int) -> str:
    return f"toyc-ch{chapter}"


def opt_target(catalog: Catalog, chapter: int) -> str:
    """A chapter that is built on request has a toy-opt of its own. The others share the last one's."""
    return f"toy-opt-ch{chapter}" if chapter in catalog.on_request else "toy-opt"


def link_to(build: Path, target: str) -> Path:
    """Return the link that leads to a program once it is built."""
    return build / ("tools" if target in TOOLS else f"chapter{target.rpartition('-ch')[2]}") / target
