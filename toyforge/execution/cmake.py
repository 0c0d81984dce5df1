"""What a CMake build folder builds, from CMake's file API."""

import functools
import json
from pathlib import Path
from typing import Any

_API = Path(".cmake/api/v1")


def request_graph(build: Path) -> None:
    """Have the next configure describe its targets, through CMake's file API."""
    (build / _API / "query").mkdir(parents=True, exist_ok=True)
    (build / _API / "query" / "codemodel-v2").touch()


def has_graph(build: Path) -> bool:
    return any((build / _API / "reply").glob("index-*.json"))


def read_graph(build: Path, with_abstract: bool = False) -> dict[str, Any]:
    """Return each target's description, by its id. Header-only and imported ones are abstract, and need CMake 4.2."""
    return _read_graph(max((build / _API / "reply").glob("index-*.json")), with_abstract)


@functools.lru_cache(maxsize=1)
def _read_graph(index_file: Path, with_abstract: bool) -> dict[str, Any]:
    """Each configure gives its index a new name."""

    def read(name: str) -> Any:
        return json.loads(index_file.with_name(name).read_bytes())

    index = read(index_file.name)
    configuration = read(index["reply"]["codemodel-v2"]["jsonFile"])["configurations"][0]
    entries = [*configuration["targets"], *(configuration["abstractTargets"] if with_abstract else ())]
    return {entry["id"]: read(entry["jsonFile"]) for entry in entries}
