"""A throwaway copy of the project, for builds that must start cold or edit sources."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from toyforge.base.locks import temporary_folder
from toyforge.base.workspace import PACKAGE, Workspace, writable_cache

_PARTS = ("CMakeLists.txt", "CMakePresets.json", "Dockerfile", "docker", "examples", "llvm", "requirements", "toy")


@contextmanager
def scratch_folder(workspace: Workspace) -> Iterator[Path]:
    """It is in the cache, where a toolchain can be copied by hard links."""
    workspace.require_buildable()
    with temporary_folder(writable_cache(workspace.cache), "toyforge-scratch-") as folder:
        yield folder


def copy_project(workspace: Workspace, root: Path) -> Workspace:
    """Return a workspace at `root` that shares no compile with any other."""
    root.mkdir(parents=True)
    for name in _PARTS:
        source = workspace.project / name
        if source.is_dir():
            shutil.copytree(source, root / name, copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("*.zst"))
        else:
            shutil.copyfile(source, root / name)
    (root / "toyforge").symlink_to(PACKAGE)
    unshared = workspace.with_settings(ccache=False, ccache_remote=None, distcc_hosts=None)
    return replace(unshared, root=root, project=root)
