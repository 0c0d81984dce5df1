"""What a configured project can build, and from which folders."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toyforge.process.cmake import read_configuration, read_graph

_GTEST = re.compile(r"(?:^-l|(?:^|/)lib)(?:llvm_)?g(?:test|mock)(?:_main)?d?(?:$|\.)|gtest-all\.cc")


@dataclass(frozen=True)
class Target:
    name: str
    kind: str
    """CMake's own word, such as EXECUTABLE or UTILITY."""
    file: str
    """What it makes, as ninja names it; empty for a utility."""
    folder: str
    """Its build folder, from the top of the tree."""
    made_by: frozenset[str]
    """The CMake functions that took part in defining it."""
    defined_in: tuple[Path, ...]
    sources: tuple[Path, ...]
    links_gtest: bool
    is_fetched: bool
    """Whether it comes from sources in the build tree, as those of FetchContent."""

    @property
    def node(self) -> str:
        """Its name in build.ninja."""
        return self.file or os.path.normpath(f"{self.folder}/{self.name}")

    @property
    def command_node(self) -> str:
        """The name in build.ninja of a utility's own command."""
        return os.path.normpath(f"{self.folder}/CMakeFiles/{self.name}")


@dataclass(frozen=True)
class Folder:
    """One whose CMakeLists.txt has been read."""

    source: Path
    build: Path
    parent: Path | None
    """The build folder of the one that added it."""


def read_targets(tree: Path) -> dict[str, Target]:
    source = Path(read_configuration(tree)["source"])
    described = sorted(read_graph(tree).values(), key=lambda each: each["name"])
    return {each["name"]: _target(each, source, tree) for each in described}


def read_folders(tree: Path) -> list[Folder]:
    configuration = read_configuration(tree)
    source, folders = Path(configuration["source"]), configuration["directories"]
    return [
        Folder(
            source / each["source"],
            tree / each["build"],
            tree / folders[each["parentIndex"]]["build"] if "parentIndex" in each else None,
        )
        for each in folders
    ]


def _target(described: dict[str, Any], source: Path, tree: Path) -> Target:
    folder, is_program = source / described["paths"]["source"], described["type"] == "EXECUTABLE"
    sources = [each["path"] for each in described.get("sources", ())] if is_program else []
    fragments = [each["fragment"].strip('"') for each in described.get("link", {}).get("commandFragments", ())]
    return Target(
        name=described["name"],
        kind=described["type"],
        file=described["artifacts"][0]["path"] if "artifacts" in described else "",
        folder=described["paths"]["build"],
        made_by=frozenset(described["backtraceGraph"]["commands"]),
        defined_in=(folder / "CMakeLists.txt",),
        sources=tuple(source / path for path in sources),
        links_gtest=is_program and any(map(_GTEST.search, [*fragments, *sources])),
        is_fetched=folder.is_relative_to(tree),
    )
