"""The submodules that a project lists. A tarball has the list too, so git is not asked."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.text import read_text

LIST_NAME = ".gitmodules"
_ENTRY = re.compile(r'(?m)^\s*(path|url|branch)\s*=\s*"?(.*?)"?\s*$')
_LLVM_URL = re.compile(r"\bllvm(-project)?(\.git)?/?$")


@dataclass(frozen=True)
class Submodule:
    repository: Path
    """The folder whose list has it."""
    path: str
    url: str
    branch: str

    @property
    def folder(self) -> Path:
        return Path(os.path.normpath(self.repository / self.path))

    @property
    def is_llvm(self) -> bool:
        return bool(_LLVM_URL.search(self.url)) or self.folder.name in ("llvm", "llvm-project")

    @property
    def is_checked_out(self) -> bool:
        return self.folder.is_dir() and any(path.name != ".git" for path in self.folder.iterdir())


def submodules_around(root: Path) -> list[Submodule]:
    """Return those of the repository that holds `root`, and those of its submodules that are checked out."""
    above = (folder for folder in (root, *root.parents) if (folder / ".git").exists() or (folder / LIST_NAME).is_file())
    return _listed_in(next(above, root))


def _listed_in(repository: Path) -> list[Submodule]:
    if not (repository / LIST_NAME).is_file():
        return []
    sections = re.split(r"(?m)^\s*\[", read_text(repository / LIST_NAME, "replace"))
    entries = (dict(_ENTRY.findall(section)) for section in sections)
    listed = (
        Submodule(repository, each["path"], each.get("url", ""), each.get("branch", ""))
        for each in entries
        if each.get("path")
    )
    own = [each for each in listed if repository in each.folder.parents]
    return [*own, *(inner for each in own if not each.folder.is_symlink() for inner in _listed_in(each.folder))]
