"""Expected failures: each has a cause, and where possible a remedy."""

import errno
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class ToyforgeError(Exception):
    """Work failed for a reason that the user can act on. `details` is a tool's own output."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "", details: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.details = details


class UsageError(ToyforgeError):
    """The call or a setting is wrong."""

    exit_code = 2


class DocumentError(ToyforgeError):
    """A data file is malformed, or from a later release."""


class LaterFormatError(DocumentError):
    """A data file is from a later release, and so is neither damaged nor ours to replace."""


class EncodingError(DocumentError):
    """A text file is not UTF-8."""


class DownloadError(ToyforgeError):
    """A server could not be reached, or refused."""


class ChecksumError(ToyforgeError):
    """A file is not the one that was pinned."""


class ArchiveError(ToyforgeError):
    """An archive is damaged, unsafe, or not what it should be."""


class PatchError(ToyforgeError):
    """A patch does not apply."""


class ToolchainError(ToyforgeError):
    """A toolchain is missing, incomplete or unusable."""


class UnsolvableError(ToolchainError):
    """The channel has no packages that meet a pin."""


class GeneratorError(ToyforgeError):
    """Sources cannot be generated, or cannot be written."""


class EngineError(ToyforgeError):
    """The container engine is out of reach, or failed."""


class FirstError(NamedTuple):
    place: str
    message: str


class BuildError(ToyforgeError):
    """CMake, the compiler or the linker failed."""

    first_errors: tuple[FirstError, ...] = ()
    """One for each step that failed."""
    log: Path | None = None
    """All that the tools have said, if they ran with a log."""
    while_configuring = False
    """Whether CMake failed, before anything was built."""


class MissingDependencyError(BuildError):
    """The project lacks a package, a submodule or a header of its own, which no other LLVM would give it."""


DISK_FULL_REMEDY = "Free some space, or point TOYFORGE_HOME at a larger disk, then run this again."


def from_os_error(error: OSError) -> ToyforgeError:
    place = f": {error.filename}" if error.filename else ""
    remedies: dict[int | None, str] = {
        errno.ENOSPC: DISK_FULL_REMEDY,
        errno.EDQUOT: DISK_FULL_REMEDY,
        errno.EACCES: "Check the owner and permissions of that path.",
        errno.EROFS: "Work in a writable folder; TOYFORGE_HOME moves the cache.",
    }
    return ToyforgeError(f"{error.strerror or error}{place}", remedies.get(error.errno, ""))


def suggest(word: str, choices: Iterable[str]) -> str:
    """Return a remedy for a name that is not among `choices`."""
    import difflib

    known = sorted(choices)
    close = difflib.get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(known)}."
