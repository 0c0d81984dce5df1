"""A project's folders and settings, as they were read once at the start of a task."""

import os
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec

from toyforge.base.paths import require_buildable
from toyforge.base.settings import ProjectSettings, Settings


@dataclass(frozen=True)
class Workspace:
    root: Path
    """Holds build/."""
    data: Path
    """toyforge's own files, such as llvm/: a checkout, or a wheel's read-only copy."""
    cache: Path
    settings: Settings
    settings_file: Path
    """It need not exist. For a project that has none, it may be that of a folder above."""
    states_its_llvm: bool = False
    """Whether its files are asked which LLVM they need, where no setting says."""

    @property
    def build(self) -> Path:
        """Some projects have a script named `build`."""
        return self.root / ("toyforge-build" if (self.root / "build").is_file() else "build")

    @property
    def source(self) -> Path:
        """The folder of a user's top CMakeLists.txt."""
        return Path(os.path.normpath(self.root / (self.settings.project or ProjectSettings()).source))

    @property
    def llvm(self) -> Path:
        return self.data / "llvm"

    def require_buildable(self, *more_folders: Path) -> None:
        """Refuse, before any tool starts, a folder that the tools would misread."""
        for folder in dict.fromkeys((self.root, self.build, *more_folders, self.data)):
            require_buildable(folder, "the folder", "Move or rename it.")
        remedy = "Use an environment at another path; TOYFORGE_VENV moves ./inv's."
        require_buildable(Path(sys.executable), "Python", remedy)
        require_buildable(self.cache, "the cache", "Point TOYFORGE_HOME at another folder.", holds_tools=True)

    def with_settings(self, **changes: object) -> Self:
        return replace(self, settings=msgspec.structs.replace(self.settings, **changes))
