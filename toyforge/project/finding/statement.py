"""One thing that a project says about the LLVM that it needs."""

from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path

NO_LIMIT = 999


class Trust(IntEnum):
    """What a build enforces is seldom out of date, and prose often is. The most trusted comes first."""

    CMAKE_CHECK = 0
    SUBMODULE = 1
    BUILD_FILE = 2
    WORKFLOW = 3
    DOCKERFILE = 4
    README = 5
    ELSEWHERE = 6


@dataclass(frozen=True)
class Versions:
    """One release, or a range of them."""

    file: Path
    trust: Trust
    oldest: int
    newest: int
    whole: str | None = None
    """Such as 17.0.6, if all of it is given."""

    @property
    def is_exact(self) -> bool:
        return self.oldest == self.newest

    def allows(self, major: int) -> bool:
        return self.oldest <= major <= self.newest

    def __str__(self) -> str:
        if self.is_exact:
            return f"LLVM {self.whole or self.oldest}"
        if self.newest == NO_LIMIT:
            return f"LLVM {self.oldest} or later"
        return f"LLVM {self.oldest} to {self.newest}" if self.oldest else f"LLVM {self.newest} or earlier"


@dataclass(frozen=True)
class Revision:
    """A commit of llvm-project."""

    file: Path
    """For a submodule, its folder."""
    trust: Trust
    id: str
    """It may be shortened. It is empty for a submodule in a tarball."""
    repository: str | None = None
    """As the project writes it, so a submodule's may be relative."""

    def __str__(self) -> str:
        return f"commit {self.id[:12]} of LLVM" if self.id else "a commit of LLVM"


Statement = Versions | Revision
