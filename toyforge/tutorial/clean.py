"""Removes what toyforge put in build/, and nothing else."""

from contextlib import suppress
from pathlib import Path

from toyforge.project.clean import clean_trees, entries_named
from toyforge.project.trees import is_own_link
from toyforge.tutorial.generator.output import remove_tree
from toyforge.tutorial.targets import TOOLS


def clean_build(build: Path) -> list[Path]:
    """Return the files that are left. Toy's go too, since `--chapter` can build Toy in a project's folder."""
    for project in entries_named(build / "src", r"chapter\d+"):
        clean_trees(project / "build")
        remove_tree(project)
    folders = list(entries_named(build, r"chapter\d+|tools"))
    for folder in folders:
        for name in (
            TOOLS
            if folder.name == "tools"
            else [folder.name.replace("chapter", stem) for stem in ("toyc-ch", "toy-opt-ch")]
        ):
            link = folder / name
            if link.is_symlink() and is_own_link(link, f"bin/{link.readlink().name}"):
                link.unlink()
    # In a CMake build of the user's own, folders of these names are that build's.
    for folder in () if (build / "CMakeCache.txt").exists() else (*folders, build / "src"):
        with suppress(OSError):
            folder.rmdir()
    clean_trees(build)
    return sorted(path for path in build.rglob("*") if path.is_symlink() or not path.is_dir())
