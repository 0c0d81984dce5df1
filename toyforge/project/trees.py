"""Tells toyforge's own trees and links in build/ from the user's, and removes the trees that nothing can use."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from toyforge.base import console
from toyforge.base.file_locks import LOCK_NAME, remove_if_idle
from toyforge.base.files import replacing
from toyforge.project.variant import SUFFIX_PATTERN

EDITOR_FILES = ("compile_commands.json", "tablegen_compile_commands.yml")

OWN_FOLDER = ".toyforge"
"""In a tree, for toyforge's own files. No folder of a project's can clash with it."""
LOG_NAME = "build.log"

_GITIGNORE = b"# Made by toyforge.\n*\n"

_TREE_NAME = rf"(host|container|image)-[^/]+-[0-9a-f]{{8}}{SUFFIX_PATTERN}"
_MARKS = ("CMakeFiles", LOG_NAME, LOCK_NAME)


def create_tree(tree: Path) -> None:
    """Make the folder, hidden from git. So is build/, unless it was there before and so may be the user's."""
    for folder in (tree.parents[1], tree):
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_bytes(_GITIGNORE)


def own_trees(build: Path) -> Iterator[Path]:
    for tree in build.glob("trees/*"):
        is_named_so = re.fullmatch(_TREE_NAME, tree.name) and tree.is_dir() and not tree.is_symlink()
        if is_named_so and (any((tree / mark).exists() for mark in _MARKS) or has_own_gitignore(tree)):
            yield tree


def has_own_gitignore(folder: Path) -> bool:
    return (folder / ".gitignore").is_file() and (folder / ".gitignore").read_bytes() == _GITIGNORE


def is_own_link(link: Path, file: str) -> bool:
    """Say whether `link` is as toyforge makes one: relative, and to this file of a tree in the same build/."""
    target = str(link.readlink()) if link.is_symlink() else ""
    return bool(re.fullmatch(rf"(\.\./)?trees/[^/]+/{re.escape(file)}", target))


def link_from_build(tree: Path, file: str) -> None:
    """Point build/`file` at this tree's, unless the user has such a file, or a CMake build of their own, there."""
    link = tree.parents[1] / file
    target = tree.relative_to(link.parent) / file
    if link.with_name("CMakeCache.txt").exists():
        return
    if os.path.lexists(link) and not is_own_link(link, file):
        console.warn(f"{link} is not toyforge's link, so it is left as it is; this build's is {tree / file}")
    elif not link.is_symlink() or link.readlink() != target:
        with replacing(link) as draft:
            draft.symlink_to(target)


def remove_useless_trees(build: Path, current: Path) -> None:
    """Remove the trees that were moved or copied here, or whose sources have gone: a CMake cache serves one place.

    The image sees the workspace and the toolchain at other paths than the host, so neither judges the other's trees.
    """
    for tree in own_trees(build):
        if tree != current and tree.name.startswith("image-") == current.name.startswith("image-"):
            made_at, source = (cached_value(tree, name) for name in ("CMAKE_CACHEFILE_DIR", "CMAKE_HOME_DIRECTORY"))
            if made_at and (os.path.realpath(made_at) != os.path.realpath(tree) or not Path(source).is_dir()):
                remove_if_idle(tree)


def cached_value(tree: Path, name: str) -> str:
    """Return a variable of the tree's CMake cache, or an empty string."""
    cache = tree / "CMakeCache.txt"
    text = os.fsdecode(cache.read_bytes()) if cache.is_file() else ""
    found = re.search(rf"(?m)^{name}:\w+=(.*)$", text)
    return found[1] if found else ""
