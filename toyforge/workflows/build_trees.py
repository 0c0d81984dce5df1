"""Tells toyforge's own trees and links in build/ from the user's, and removes the trees that nothing can use."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from toyforge.base.locks import LOCK_NAME, remove_if_idle

_TREE_NAME = r"(host|container|image)-[^/]+-[0-9a-f]{8}(-debug)?"
_MARKS = ("CMakeFiles", "build.log", LOCK_NAME)


def own_trees(build: Path) -> Iterator[Path]:
    for tree in build.glob("trees/*"):
        is_named_so = re.fullmatch(_TREE_NAME, tree.name) and tree.is_dir() and not tree.is_symlink()
        if is_named_so and (any((tree / mark).exists() for mark in _MARKS) or not any(tree.iterdir())):
            yield tree


def is_own_link(link: Path, file: str) -> bool:
    """Say whether `link` is as toyforge makes one: relative, and to this file of a tree in the same build/."""
    target = str(link.readlink()) if link.is_symlink() else ""
    return bool(re.fullmatch(rf"(\.\./)?trees/[^/]+/{re.escape(file)}", target))


def remove_useless_trees(build: Path, current: Path) -> None:
    """A CMake cache is good for one place only, so a tree is of no use once it has been moved or copied.

    The image sees the workspace and the toolchain at other paths than the host, so neither judges the other's trees.
    """
    for tree in own_trees(build):
        if tree != current and tree.name.startswith("image-") == current.name.startswith("image-"):
            made_at = _made_at(tree)
            if made_at and os.path.realpath(made_at) != os.path.realpath(tree):
                remove_if_idle(tree)


def _made_at(tree: Path) -> str | None:
    cache = tree / "CMakeCache.txt"
    text = os.fsdecode(cache.read_bytes()) if cache.is_file() else ""
    found = re.search(r"(?m)^CMAKE_CACHEFILE_DIR:INTERNAL=(.*)$", text)
    return found[1] if found else None
