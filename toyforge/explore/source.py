"""The user's file: the text that the page shows, and the path that the compiler reads."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.text import decode
from toyforge.explore.listing import Line, Listing
from toyforge.explore.locations import blank_locations

_MAX_BYTES = 10_000_000
BYTECODE_MAGIC = b"ML\xefR"


@dataclass
class Source:
    file: Path
    scratch: Path
    """An empty folder, for a copy."""
    path: Path
    """What the compiler reads: the file or its copy."""
    text: str
    is_bytecode: bool

    @property
    def mounts(self) -> list[Path]:
        return [self.file, self.scratch]

    @property
    def listing(self) -> Listing:
        # Only \n ends a line for the compiler.
        return tuple(Line(line.rstrip("\r")) for line in self.text.removesuffix("\n").split("\n"))

    def use_as_ir(self, text: str) -> None:
        """Show `text` as the source. The compiler reads a copy without locations, and so numbers these lines."""
        self.text = text
        self.path = self.scratch / "input.mlir"
        self.path.write_text(blank_locations(text), encoding="utf-8", newline="")


def require_source(file: str) -> Path:
    if not Path(file).is_file():
        raise UsageError(f"there is no file {file}", "It cannot be a pipe, since explore reads it several times.")
    return Path(file).resolve()


@contextmanager
def open_source(file: Path) -> Iterator[Source]:
    if file.stat().st_size > _MAX_BYTES:
        raise too_large(f"{_MAX_BYTES} bytes of source")
    content = file.read_bytes()
    is_bytecode = content.startswith(BYTECODE_MAGIC)
    text = "" if is_bytecode else decode(content, file, errors="replace")
    with tempfile.TemporaryDirectory(prefix="toyforge-explore-") as scratch:
        yield Source(file, Path(scratch).resolve(), file, text, is_bytecode)


def too_large(limit: str) -> UsageError:
    return UsageError(f"explore shows programs of up to {limit}", "Cut it down to the part that you want to see.")
