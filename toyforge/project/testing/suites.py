"""The lit suites among a project's files, whether or not a target runs them."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from toyforge.project.targets import Folder

_CONFIGS = ("lit.cfg.py", "lit.cfg")
_SITE_CONFIGS = ("lit.site.cfg.py", "lit.site.cfg")


def find_suites(files: Iterable[Path], source: Path, tree: Path, folders: Sequence[Folder]) -> list[Path]:
    """Return the folders from which lit can start: first those that CMake has configured, then those that need none."""
    configured = []
    for folder, inner, names in os.walk(tree):
        if any(name in names for name in _SITE_CONFIGS):
            configured.append(Path(folder))
            if Path(folder) != tree:  # The suite decides on those within it.
                inner.clear()
        inner[:] = sorted(name for name in inner if _may_hold_suites(Path(folder, name)))

    built = {each.source for each in folders}
    suites = sorted({path.parent for path in files if path.name in _CONFIGS})

    def stands_alone(suite: Path) -> bool:
        above = [folder for folder in (suite, *suite.parents) if folder.is_relative_to(source) and folder != source]
        unread = (folder for folder in above if folder not in built)
        is_apart = any((folder / name).exists() for folder in unread for name in ("CMakeLists.txt", ".git"))
        is_nested = any(folder in suites for folder in suite.parents)
        return suite.is_relative_to(source) and not (is_apart or is_nested or any(suite.glob("lit.site.cfg*.in")))

    return [*configured, *filter(stands_alone, suites)]


def _may_hold_suites(folder: Path) -> bool:
    """Fetched packages and other build trees have suites that are not the project's."""
    return folder.name not in ("CMakeFiles", "_deps") and not (folder / "CMakeCache.txt").exists()
