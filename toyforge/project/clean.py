"""Removes what toyforge made, and nothing else."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from toyforge.base.file_locks import locked, remove_if_idle, remove_when_idle
from toyforge.base.locations import writable_cache
from toyforge.project import manifest
from toyforge.project.coverage import folder as coverage_folder
from toyforge.project.trees import EDITOR_FILES, has_own_gitignore, is_own_link, own_trees
from toyforge.toolchain.compiler_cache import ccache_folder, precompiled_folder
from toyforge.toolchain.parts import folders
from toyforge.toolchain.store import ID_PATTERN


def clean_trees(build: Path) -> None:
    """Remove the build trees, the links to them and the coverage report, and build/ itself if that empties it."""
    for tree in own_trees(build):
        remove_when_idle(tree)
    for name in (*EDITOR_FILES, manifest.FILE_NAME):
        if is_own_link(build / name, name):
            (build / name).unlink()
    coverage_folder.remove(build)
    if has_own_gitignore(build):
        (build / ".gitignore").unlink()
    for folder in (build / "trees", build):
        with suppress(OSError):
            folder.rmdir()


def clean_cache(shared: Path) -> None:
    """Empty the cache but for its toolchains. It may hold other things too, so this goes by toyforge's own names."""
    cache = writable_cache(shared)
    staging = entries_named(cache / "toolchains/.staging", ID_PATTERN)
    for folder in (*entries_named(cache / "llvm-builds", "[0-9a-f]{12}"), *staging):
        remove_when_idle(folder)
    if downloads := list(entries_named(cache / "downloads", r"[0-9a-f]{64}(\.part)?")):
        with locked(cache / "downloads", "downloading"):
            for download in downloads:
                download.unlink(missing_ok=True)
    compiled = (ccache_folder(shared), precompiled_folder(shared))
    for folder in (*entries_named(cache, r"toyforge-(scratch-\w+|repodata|contents|sources)"), *compiled):
        remove_if_idle(folder)
    folders.remove(shared)


def entries_named(folder: Path, pattern: str) -> Iterator[Path]:
    """Yield the matching entries that are not links: under these names, a link leads to the user's own files."""
    return (path for path in folder.glob("*") if re.fullmatch(pattern, path.name) and not path.is_symlink())
