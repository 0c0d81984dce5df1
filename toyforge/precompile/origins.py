"""Tells the project's files from the toolchain's and the system's, and gives them paths that hold in any clone."""

import enum
import functools
import os

from toyforge.base.machine import HOST
from toyforge.precompile.records import Build

THROUGH_THE_TREE = "/proc/self/cwd/"
"""Begins an absolute path that leads each compile into its own clone, since all of them run in their build tree."""
FROM_THE_TREE = f"-fmacro-prefix-map={THROUGH_THE_TREE}="

_real_folder = functools.cache(os.path.realpath)


class Origin(enum.Enum):
    TOOLCHAIN = enum.auto()
    """Made by toyforge, and never changed."""
    SYSTEM = enum.auto()
    """A library that may be updated."""
    OWN = enum.auto()
    """The project's, or in a folder that the project names."""


class Origins:
    def __init__(self, build: Build) -> None:
        folders = {
            **dict.fromkeys(("/usr/lib", *HOST.system_include_folders), Origin.SYSTEM),
            build.toolchain: Origin.TOOLCHAIN if build.toolchain_identity else Origin.SYSTEM,
            build.overlay: Origin.TOOLCHAIN,
            build.root: Origin.OWN,
            build.tree: Origin.OWN,
        }
        real = {os.path.join(_real_folder(folder), ""): origin for folder, origin in folders.items()}
        self._innermost_first = sorted(real.items(), key=lambda pair: -len(pair[0]))
        self.from_tree: dict[str, str] = {
            build.tree: os.curdir,
            build.root: os.path.relpath(_real_folder(build.root), _real_folder(build.tree)),
        }
        """The clone's folders, the innermost first, and the way to each from the build tree."""

    def of_folder(self, folder: str) -> Origin:
        path = os.path.join(_real_folder(folder), "")
        return next((origin for prefix, origin in self._innermost_first if path.startswith(prefix)), Origin.OWN)

    def of(self, file: str) -> Origin:
        return self.of_folder(os.path.dirname(file))

    def portable(self, path: str) -> str:
        """Only the beginning changes: the rest shows under which name a header was included."""
        for folder, relative in self.from_tree.items():
            if f"{path}/".startswith(f"{folder}/"):
                return relative + path.removeprefix(folder)
        return path

    def through_the_tree(self, path: str) -> str:
        return path if (relative := self.portable(path)) == path else THROUGH_THE_TREE + relative

    def in_this_clone(self, path: str) -> str:
        path = path.removeprefix(THROUGH_THE_TREE)
        for folder, relative in self.from_tree.items():
            if path.startswith(f"{relative}/"):
                return folder + path.removeprefix(relative)
        return path
