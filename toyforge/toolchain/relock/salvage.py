"""Reads all that toyforge.lock holds, for locking again: also both sides of a conflict, and text that is no JSON.

A side of a conflict need not parse, and its parts need not agree. So each part is found by its key, and read alone.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from toyforge.base import documents
from toyforge.base.errors import DocumentError
from toyforge.base.text import read_text
from toyforge.toolchain.conda.packages import LockedPackage, PackageSet
from toyforge.toolchain.lock import Published, Recipe

T = TypeVar("T")

_STRING = r'"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"'
_VALUE = rf'{_STRING}|\d+|\[(?:{_STRING}|[^\]"])*\]|\{{(?:{_STRING}|[^}}"])*\}}'
_PART = re.compile(r'"(?!options")([\w-]+)"\s*:\s*\{')
_MARKER = re.compile(r"([<|=>])\1{6,}(?:\s|$)")


@dataclass
class Candidates:
    """What the lock has for one platform. Our side of a conflict comes first."""

    conda: list[PackageSet] = field(default_factory=list)
    with_packages: list[PackageSet] = field(default_factory=list)
    published: list[Published] = field(default_factory=list)

    @property
    def packages(self) -> tuple[LockedPackage, ...]:
        return tuple(dict.fromkeys(each for found in (*self.conda, *self.with_packages) for each in found.packages))


@dataclass
class Salvage:
    versions: list[str] = field(default_factory=list)
    """The pinned release."""
    sources: list[str] = field(default_factory=list)
    """The pinned commit, or the hash of the pinned archive."""
    specs: list[str] = field(default_factory=list)
    """The pinned `packages`."""
    needs: list[list[str]] = field(default_factory=list)
    """Of each side that has them."""
    recipes: list[Recipe] = field(default_factory=list)
    platforms: dict[str, Candidates] = field(default_factory=dict)
    whole_sides: int = 0
    damaged_sides: int = 0
    """Those that were cut short, or of which a part could not be read."""


def salvage(path: Path) -> Salvage:
    found = Salvage()
    for side in _sides(read_text(path, errors="replace")) if path.exists() else ():
        for version in _values(side.partition('"pin"')[0], "format"):
            documents.versioned({"format": version}, str(path))
        reader = _SideReader(found)
        reader.read(side)
        found.whole_sides += reader.is_whole
        found.damaged_sides += not reader.is_whole
    return found


def _sides(text: str) -> list[str]:
    """Return our text and theirs, or the one text if there is no conflict. The common ancestor's lines are left out."""
    sides: dict[str, list[str]] = {"<": [], "=": []}
    open_markers: list[str] = []
    for line in text.splitlines():
        if not (marker := _MARKER.match(line)):
            for side in () if "|" in open_markers else open_markers[-1:] or sides:
                sides[side].append(line)
        elif marker[1] == "<":
            open_markers.append("<")
        elif open_markers:
            open_markers[-1:] = [] if marker[1] == ">" else [marker[1]]
    return list(dict.fromkeys("\n".join(lines) for lines in sides.values()))


class _SideReader:
    def __init__(self, found: Salvage) -> None:
        self._found = found
        self.is_whole = True

    def read(self, text: str) -> None:
        head, *parts = _PART.split(text)
        bare = re.sub(_STRING, "", text)
        is_cut = bare.count("{") > bare.count("}") and not text.rstrip().endswith("\n}")
        self.is_whole = bool(parts) and not is_cut and not _values(head, "sha256")
        _add(self._found.needs, [names for names in _values(text, "needs") if isinstance(names, list)])
        key = platform = ""
        for name, body in zip(parts[::2], parts[1::2], strict=True):
            if name == "pin":
                self._read_pin(body)
            elif name == "recipe":
                _add(self._found.recipes, self._records([_fields(body, Recipe)], Recipe))
            elif name == "published":
                _add(self._candidates(platform).published, self._flat_records(body, Published))
            elif name in ("conda", "with_packages"):
                for packages in self._package_sets(body, key):
                    platform = packages.platform
                    _add(getattr(self._candidates(platform), name), [packages])
            else:
                self.is_whole &= not _values(body, "sha256")
                if name != "platforms":
                    key = platform = name
                    self._candidates(key)

    def _candidates(self, platform: str) -> Candidates:
        return self._found.platforms.setdefault(platform, Candidates())

    def _read_pin(self, body: str) -> None:
        """The settings have the pin too, so nothing is lost with it."""
        self.is_whole &= not _values(body, "file")
        _add(self._found.versions, _values(body, "version"))
        _add(self._found.specs, [spec for specs in _values(body, "packages") for spec in specs])
        without_lists = re.sub(r"\[[^][]*\]", "", body)
        _add(self._found.sources, _values(without_lists, "commit") + _values(without_lists, "sha256"))

    def _package_sets(self, body: str, key: str) -> list[PackageSet]:
        """The set is for the platform of its key, unless all else in it names another."""
        packages = tuple(self._flat_records(body, LockedPackage))
        fields: dict[str, Any] = {"platform": key, "specs": [], **_fields(body, PackageSet), "packages": []}
        subdirs = {each.subdir for each in packages} - {"noarch"}
        platform = fields["platform"] if subdirs == {fields["platform"]} else key
        return [replace(each, platform=platform, packages=packages) for each in self._records([fields], PackageSet)]

    def _flat_records(self, body: str, kind: type[T]) -> list[T]:
        """Whoever resolves a conflict by keeping both sides gets some keys twice in one object: that makes two."""
        records = []
        for piece in re.split("[{}]", body):
            values = {key: found for key in _keys(kind) if (found := _values(piece, key))}
            for index in range(max(map(len, values.values()), default=0)):
                records.append({key: found[min(index, len(found) - 1)] for key, found in values.items()})
        return self._records(records, kind)

    def _records(self, records: list[dict[str, Any]], kind: type[T]) -> list[T]:
        converted = []
        for record in records:
            try:
                converted.append(documents.convert(record, kind, "the lock"))
            except DocumentError:
                self.is_whole = False
        return converted


def _keys(kind: type) -> tuple[str, ...]:
    return tuple(getattr(kind, "__struct_fields__", ()))


def _fields(body: str, kind: type) -> dict[str, Any]:
    return {key: found[0] for key in _keys(kind) if (found := _values(body, key))}


def _values(text: str, key: str) -> list[Any]:
    """Return each value of `key`: a text, or a list or a mapping of texts. Commas do not matter."""
    return list(map(_decoded, re.findall(rf'"{key}"\s*:\s*({_VALUE})', text)))


def _decoded(value: str) -> Any:
    if value.isdigit():
        return value
    texts: Iterator[str] = (json.loads(each, strict=False) for each in re.findall(_STRING, value))
    if value.startswith("{"):
        return dict(zip(texts, texts, strict=False))
    return list(texts) if value.startswith("[") else next(texts)


def _add(known: list[T], found: list[T]) -> None:
    known.extend(each for each in found if each not in known)
