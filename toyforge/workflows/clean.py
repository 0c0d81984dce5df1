"""Removes what toyforge made, and nothing else."""

import re
import shutil
from contextlib import suppress
from pathlib import Path

from toyforge.base.files import locked
from toyforge.base.workspace import Workspace
from toyforge.generator.output import remove_tree
from toyforge.toolchain.sharing import ccache_folder

_TREE_NAME = re.compile(r"(host|container|image)-.+-[0-9a-f]{8}(-debug)?")


def clean_build(workspace: Workspace) -> list[Path]:
    """Return the files that are left in build/."""
    build = workspace.build
    for tree in build.glob("trees/*"):
        if _TREE_NAME.fullmatch(tree.name) and not tree.is_symlink():
            _remove_when_idle(tree)
    for project in build.glob("src/chapter*"):
        remove_tree(project)
    for link in (*build.glob("*.*"), *build.glob("chapter*/toyc-ch*"), *build.glob("tools/toy-*")):
        if link.is_symlink() and "trees" in link.readlink().parts:
            link.unlink()
    for folder in (*build.glob("chapter*"), build / "tools", build / "trees", build / "src", build):
        with suppress(OSError):
            folder.rmdir()
    return sorted(path for path in build.rglob("*") if not path.is_dir())


def clean_cache(workspace: Workspace) -> None:
    """TOYFORGE_HOME may be a folder that holds other things, so this goes by the names that toyforge gives."""
    cache = workspace.cache
    for folder in (*cache.glob("llvm-builds/" + "[0-9a-f]" * 12), *cache.glob("toolchains/.staging/*")):
        _remove_when_idle(folder)
    for download in cache.glob("downloads/" + "[0-9a-f]" * 64 + "*"):
        download.unlink()
    for folder in (*cache.glob("toyforge-scratch-*"), ccache_folder(cache), cache / "toyforge-repodata"):
        shutil.rmtree(folder, ignore_errors=True)


def _remove_when_idle(folder: Path) -> None:
    with locked(folder, f"using {folder}"):
        shutil.rmtree(folder)
