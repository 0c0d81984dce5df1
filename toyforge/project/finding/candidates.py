"""Puts the releases in the order in which they are likely to fit a project."""

from collections.abc import Collection
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.project.finding import history
from toyforge.project.finding.evidence import Evidence
from toyforge.project.finding.names import Names, read_names
from toyforge.project.finding.statement import Revision, Trust, Versions
from toyforge.toolchain.release_contents import Contents, contents_of
from toyforge.toolchain.releases import Release, channel_releases, known_releases
from toyforge.toolchain.site import Site


class Candidates:
    """It asks the channel, and reads a release's contents, only when that may change an answer."""

    def __init__(self, site: Site, source: Path, evidence: Evidence) -> None:
        self._site, self._source, self.evidence = site, source, evidence
        self._seen: dict[Release, Contents] = {}
        self._known = known_releases(site)
        self.default = next(each for each in self._known if each.name == site.catalog.default)

    @cached_property
    def names(self) -> Names:
        return read_names(self._source)

    @cached_property
    def _time(self) -> float:
        """When the project took its commit, or else when it last changed."""
        leading = self.evidence.leading
        if not isinstance(leading, Revision):
            return history.written_at(self.evidence.top, self._source)
        text = None if leading.trust == Trust.SUBMODULE else leading.id
        return history.written_at(self.evidence.top, leading.file, text)

    @property
    def need(self) -> str:
        """What is known of the LLVM that the project needs, as a clause."""
        leading = self.evidence.leading
        if isinstance(leading, Versions):
            return self.evidence.describe(leading) + ("" if self.stated else ", which conda-forge does not have")
        month = datetime.fromtimestamp(self._time, UTC).strftime("%B %Y")
        if leading:
            return f"{self.evidence.describe(leading)}, from {month} or before"
        return f"the project names no LLVM, and was last changed in {month}"

    def release_of(self, name: str) -> Release:
        known = (each for each in self._known if each.name == name)
        return next(known, None) or next(each for each in self.all if each.name == name)

    @cached_property
    def all(self) -> list[Release]:
        """Those that the project's CMake code would take, the likeliest first."""
        try:
            releases = channel_releases(self._site)
        except ToyforgeError as error:
            console.warn(f"{error.cause}, so only the releases that are known here can be chosen")
            releases = self._known
        suited = (each for each in releases if each.has_mlir or not self.names.uses_mlir)
        return sorted((each for each in suited if self.evidence.allows(each.major)), key=self._unlikelihood)

    @cached_property
    def stated(self) -> Release | None:
        """The release that the project names, if that can be had. Of several that it names alike, the default wins."""
        leading = self.evidence.leading
        if not isinstance(leading, Versions):
            return None
        alike = [each for each in self.evidence.versions if (each.trust, each.is_exact) == (leading.trust, True)]
        if self.evidence.allows(self.default.major) and any(
            each.allows(self.default.major) for each in [leading, *alike]
        ):
            return self.default
        known = (
            each for each in self._known[::-1] if leading.is_exact and leading.allows(each.major) and each.has_mlir
        )
        return next(known, None) or next((each for each in self.all if leading.allows(each.major)), None)

    @property
    def named(self) -> Release | None:
        """The same, unless the project states a range. "LLVM 15 or later" says nothing of releases after its time."""
        leading = self.evidence.leading
        return self.stated if isinstance(leading, Versions) and leading.is_exact else None

    def plausible(self) -> list[Release]:
        """Return those worth a try with nothing else to go by: the nearest on each side, any named, and the default."""
        named = [
            each
            for each in self.all
            if any(says.is_exact and says.allows(each.major) for says in self.evidence.versions)
        ]
        chosen = {*self.beside(), *named, self.default}
        return [each for each in self.all if each in chosen]

    def by_date(self) -> list[Release]:
        """Return them all, the nearest to the project's last change first, whatever the project states."""
        position = history.llvm_at(history.written_at(self.evidence.top, self._source))
        return sorted(self.all, key=lambda each: abs(each.major - position))

    def beside(self) -> list[Release]:
        """Return the nearest release on each side of the LLVM that the project needs, as far as there are any."""
        return self._around(self._centre)

    def distance(self, release: Release) -> float:
        """Return how many releases away it is from the LLVM that the project needs."""
        return abs(release.major - self._centre)

    def likeliest(self) -> Release:
        """Start from the date, and move to a neighbour for as long as that lacks fewer of the project's names."""
        among = self.all or [self.default]
        best = among[0]
        if not any(self.names.headers.values()):
            return best
        while True:
            rivals = [each for each in among if each in self._neighbours(best)]
            self.contents(best)
            for rival in rivals if self.lacking(best) or len(self._seen) == 1 else ():
                self.contents(rival)
            better = min((each for each in among if each in self._seen), key=lambda each: len(self.lacking(each)))
            if better == best:
                return best
            best = better

    def any_read_has(self, names: Collection[str]) -> bool:
        return any(len(self.absent_from(each, names)) < len(names) for each in self._seen)

    def absent_from(self, release: Release, names: Collection[str]) -> set[str]:
        if not names:
            return set()
        has = self.contents(release)
        return {name for name in names if not any(name in each for each in (has.headers, has.libraries, has.words))}

    def lacking(self, release: Release) -> set[str]:
        return self.names.lacking(self.contents(release), self._seen.values())

    def doubtful_sources(self, release: Release) -> list[Path]:
        return self.names.doubtful_sources(self._seen[release], self._seen.values()) if release in self._seen else []

    def contents(self, release: Release) -> Contents:
        if release not in self._seen:
            self._seen[release] = contents_of(self._site, release)
        return self._seen[release]

    @cached_property
    def _centre(self) -> float:
        leading = self.evidence.leading
        position = history.llvm_at(self._time)
        return min(max(position, leading.oldest), leading.newest) if isinstance(leading, Versions) else position

    def _around(self, position: float) -> list[Release]:
        """Return the nearest release at or before this point of the main line, and the nearest after it."""
        by_age = sorted(self.all, key=lambda each: each.major)
        before = [each for each in by_age if each.major <= position]
        return [*before[-1:], *by_age[len(before) :][:1]]

    def _neighbours(self, release: Release) -> list[Release]:
        return [*self._around(release.major - 0.5), *self._around(release.major + 0.5)]

    def _unlikelihood(self, release: Release) -> tuple[bool, float]:
        """Of the two releases around a commit, the default comes first, since most users have it."""
        distance = self.distance(release)
        return (not (release == self.default and distance < 1), distance)
