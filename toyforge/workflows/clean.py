"""Removes what toyforge made, and nothing else."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toyforge.base.locks import locked, remove_if_idle, remove_when_idle
from toyforge.base.workspace import Workspace, writable_cache
from toyforge.generator.output import remove_tree
from toyforge.toolchain.sharing import ccache_folder
from toyforge.toolchain.store import ID_PATTERN
from toyforge.workflows.build import TOOLS
from toyforge.workflows.build_trees import is_own_link, own_trees

_EDITOR_FILES = ("compile_commands.json", "manifest.json", "tablegen_compile_commands.yml")


def clean_build(workspace: Workspace) -> list[Path]:
    """Return the files that are left in build/."""
    build = workspace.build
    for tree in own_trees(build):
        remove_when_idle(tree)
    for project in _named(build / "src", r"chapter\d+"):
        remove_tree(project)

    chapters = list(_named(build, r"chapter\d+"))
    links = {build / name: name for name in _EDITOR_FILES}
    for folder in chapters:
        links[folder / folder.name.replace("chapter", "toyc-ch")] = f"bin/toyc-{folder.name}"
    for link in (folder / tool for folder in _named(build, "tools") for tool in TOOLS):
        if link.is_symlink():
            links[link] = f"bin/{link.readlink().name}"
    for link, file in links.items():
        if is_own_link(link, file):
            link.unlink()

    for folder in (*chapters, build / "tools", build / "trees", build / "src", build):
        with suppress(OSError):
            folder.rmdir()
    return sorted(path for path in build.rglob("*") if path.is_symlink() or not path.is_dir())


def clean_cache(workspace: Workspace) -> None:
    """TOYFORGE_HOME may be a folder that holds other things, so this goes by the names that toyforge gives."""
    cache = writable_cache(workspace.cache)
    staging = _named(cache / "toolchains/.staging", ID_PATTERN)
    for folder in (*_named(cache / "llvm-builds", "[0-9a-f]{12}"), *staging):
        remove_when_idle(folder)
    if downloads := list(_named(cache / "downloads", r"[0-9a-f]{64}(\.part)?")):
        with locked(cache / "downloads", "downloading"):
            for download in downloads:
                download.unlink(missing_ok=True)
    for folder in (*_named(cache, r"toyforge-(scratch-\w+|repodata)"), ccache_folder(workspace.cache)):
        remove_if_idle(folder)


def _named(folder: Path, pattern: str) -> Iterator[Path]:
    """toyforge makes no link under these names, so one that is there leads to the user's own files."""
    return (path for path in folder.glob("*") if re.fullmatch(pattern, path.name) and not path.is_symlink())
