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
    return _read_graph(_index_file(build), with_abstract)


def read_configuration(build: Path) -> dict[str, Any]:
    """Return the build type as `name`, the top source folder as `source`, and all `directories`."""
    return _read_configuration(_index_file(build))


def _index_file(build: Path) -> Path:
    """Each configure gives its index a new name."""
    return max((build / _API / "reply").glob("index-*.json"))


def _read_configuration(index_file: Path) -> dict[str, Any]:
    model = _read(index_file, _read(index_file, index_file.name)["reply"]["codemodel-v2"]["jsonFile"])
    return {**model["configurations"][0], "source": model["paths"]["source"]}


@functools.lru_cache(maxsize=1)
def _read_graph(index_file: Path, with_abstract: bool) -> dict[str, Any]:
    configuration = _read_configuration(index_file)
    entries = [*configuration["targets"], *(configuration["abstractTargets"] if with_abstract else ())]
    return {entry["id"]: _read(index_file, entry["jsonFile"]) for entry in entries}


def _read(index_file: Path, name: str) -> Any:
    return json.loads(index_file.with_name(name).read_bytes())
