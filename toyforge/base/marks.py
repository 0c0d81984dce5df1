"""Marks that say whether a piece of work needs to be done again."""

from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import write_if_changed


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
        return documents.fingerprint(self.inputs).encode()
