"""Versioned YAML and JSON files, read into typed data, and the marks that say which inputs work was done on."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from toyforge.base.errors import DocumentError, LaterFormatError, suggest
from toyforge.base.files import write_if_changed
from toyforge.base.text import read_text

T = TypeVar("T")

FORMAT = 1
"""The `format` of every file that this release writes."""


class Record(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The base of all data that is read from a file."""


def read(path: Path, kind: type[T]) -> T:
    return convert(read_mapping(path), kind, str(path))


def read_or_none(path: Path, kind: type[T]) -> T | None:
    """Read a file that toyforge can make again. One that is damaged counts as one that is missing."""
    try:
        return read(path, kind)
    except LaterFormatError:
        raise
    except (DocumentError, FileNotFoundError, NotADirectoryError):
        return None


def read_mapping(path: Path) -> dict[str, Any]:
    return versioned(_parse_json(path) if path.suffix in (".json", ".lock") else _parse_yaml(path), str(path))


def versioned(content: object, origin: str) -> dict[str, Any]:
    """Return a document's top-level keys, less `format`, which is checked."""
    if content is None:
        return {}
    if not isinstance(content, dict):
        raise DocumentError(f"{origin} must hold `key: value` pairs")
    version = content.pop("format", FORMAT)
    if str(version) != str(FORMAT):
        raise LaterFormatError(
            f"{origin} has format {version}, and this toyforge reads format {FORMAT}", "Update toyforge."
        )
    return content


def convert(content: dict[str, Any], kind: type[T], origin: str) -> T:
    try:
        return msgspec.convert(content, kind, strict=False)
    except msgspec.ValidationError as error:
        unknown = re.fullmatch(r"Object contains unknown field `(.*)`", str(error))
        if unknown:
            keys = getattr(kind, "__struct_fields__", ())
            raise DocumentError(f"{origin}: unknown key `{unknown[1]}`", suggest(unknown[1], keys)) from None
        raise DocumentError(f"{origin}: {str(error).replace('`$.', '`')}") from None


def to_json(record: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode({"format": FORMAT, **msgspec.to_builtins(record)})) + b"\n"


def write_json(path: Path, record: msgspec.Struct) -> None:
    write_if_changed(path, to_json(record))


def fingerprint(data: object) -> str:
    """Return a SHA-256 of plain data that does not depend on the order of keys."""
    return hashlib.sha256(msgspec.json.encode(data, order="sorted")).hexdigest()


def _parse_json(path: Path) -> object:
    try:
        return msgspec.json.decode(read_text(path))
    except msgspec.DecodeError as error:
        raise DocumentError(f"{path} is not valid JSON: {error}") from None


def _parse_yaml(path: Path) -> object:
    import yaml

    try:
        return yaml.load(read_text(path), yaml.CSafeLoader)
    except yaml.YAMLError as error:
        reason = " ".join(str(error).split()).replace('in "<unicode string>", ', "at ")
        raise DocumentError(f"{path} is not valid YAML: {reason}") from None


@dataclass(frozen=True)
class DoneMark:
    """A file that says that some work has run to its end, and on which inputs."""

    path: Path
    inputs: object

    @property
    def is_current(self) -> bool:
        return self.path.exists() and self.path.read_bytes() == self._content

    def clear(self) -> None:
        self.path.unlink(missing_ok=True)

    def set(self) -> None:
        write_if_changed(self.path, self._content)

    @property
    def _content(self) -> bytes:
        return fingerprint(self.inputs).encode()
