"""The folders of this machine that a container sees."""

import os
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import ToolchainError
from toyforge.toolchain.compiler_cache import ccache_folder, precompiled_folder
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.parts.folders import IMAGE_PARTS, folder_for


@dataclass(frozen=True)
class Mount:
    source: Path
    target: Path
    read_only: bool = False


def at_same_path(*folders: Path) -> list[Mount]:
    """Make the folders if need be, and mount each where it is on this machine."""
    for folder in folders:
        folder.mkdir(parents=True, exist_ok=True)
        if folder == Path(os.sep):
            raise ToolchainError("the root folder cannot be mounted in the container", "Work in another folder.")
    return [Mount(folder, folder) for folder in dict.fromkeys(folders)]


def parts_mount(cache: Path, toolchain: Toolchain) -> Mount:
    """The image's overlay leads to its parts in one fixed place. In the cache, they outlast the container."""
    (folder := folder_for(cache, toolchain)).mkdir(parents=True, exist_ok=True)
    return Mount(folder, IMAGE_PARTS)


def cache_folders(cache: Path) -> list[Path]:
    """Return the cache, and the user's own caches of compiles where the cache is somebody else's."""
    compiled = (ccache_folder(cache), precompiled_folder(cache))
    return [cache, *(folder for folder in compiled if not folder.is_relative_to(cache))]
