"""The C and C++ files that are the project's own: neither generated, nor fetched, nor another project's."""

import re
from pathlib import Path

from toyforge.project.model import Project
from toyforge.project.sources import COMPILED, HEADERS
from toyforge.project.submodules import submodules_around

_OF_OTHERS = re.compile(r"(?i)(third|3rd)[-_]?party|extern(als?)?|vendor")


def own_code(project: Project) -> list[Path]:
    root = project.code_root
    submodules = [each.folder for each in submodules_around(root) if each.folder not in (root, *root.parents)]

    def is_own(path: Path) -> bool:
        is_of_others = any(map(_OF_OTHERS.fullmatch, path.relative_to(root).parts[:-1]))
        return path.is_file() and not (is_of_others or any(map(path.is_relative_to, submodules)))

    code = (path for path in project.input_files().values() if path.suffix.lower() in (*COMPILED, *HEADERS))
    return sorted(filter(is_own, code))
