"""Which tests the user asks for."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from toyforge.base.errors import UsageError


@dataclass(frozen=True)
class Selection:
    paths: Sequence[Path] = ()
    """Only the tests in these files or folders."""
    pattern: str | None = None
    """Only the tests with a name in which Python's `re.search` finds this."""
    words: Sequence[str] = ()
    """More arguments for the program that runs the tests."""
    skipped: Sequence[str] = ()
    """The patterns of the setting `skip_tests`."""
    is_capturing: bool = False
    """Whether the run is silent, and records what FileCheck is given in place of failing over it."""

    def __post_init__(self) -> None:
        for path in self.paths:
            if not path.exists():
                raise UsageError(f"there is no test {path}")
        for origin, patterns in (("--select", [self.pattern or ""]), ("skip_tests", self.skipped)):
            for pattern in patterns:
                try:
                    re.compile(pattern)
                except (re.error, OverflowError) as error:
                    raise UsageError(f"{origin} takes a regular expression, and `{pattern}` is none: {error}") from None

    @property
    def is_narrowed(self) -> bool:
        return bool(self.paths or self.pattern)

    @cached_property
    def places(self) -> dict[Path, Path]:
        """Each of `paths`, by the ways in which a test's file may spell it."""
        return {spelling: path for path in self.paths for spelling in (path, located(path))}

    def matches(self, names: Iterable[str]) -> bool:
        return any(re.search(self.pattern or "", name) for name in names)

    def skips(self, names: Iterable[str]) -> bool:
        return any(re.search(pattern, name) for name in names for pattern in self.skipped)

    def paths_holding(self, files: Iterable[Path]) -> set[Path]:
        if not self.paths:
            return set()
        spellings = {spelling for file in files for spelling in (file, located(file))}
        return {path for place, path in self.places.items() if any(each.is_relative_to(place) for each in spellings)}


def located(path: Path) -> Path:
    """Follow the links to folders. A test that is a link to another test is a test of its own."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
