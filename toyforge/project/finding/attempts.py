"""The releases that one search has tried: which comes next, and what the user is told if none does."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from toyforge.base import console
from toyforge.base.errors import BuildError, DownloadError, MissingDependencyError
from toyforge.project.finding.candidates import Candidates
from toyforge.project.finding.choice import Choice
from toyforge.project.finding.evidence import Evidence
from toyforge.project.finding.failure import Failure, judge
from toyforge.project.finding.stated_source import how_to_pin
from toyforge.project.llvm_targets import cost_of_building
from toyforge.project.model import Project
from toyforge.project.ninja_graph import files_behind
from toyforge.toolchain.releases import Release
from toyforge.toolchain.site import Site

_MOST_BUILDS = 4
_BUILDS_BEFORE_ADVICE = 2
_MOST_RELEASES_READ = 6
_NAMES_SHOWN = 3
_LONGEST_MESSAGE = 160


class Outcome(NamedTuple):
    choice: Choice
    error: BuildError | None = None
    """Set if the search is over."""


class _Attempt(NamedTuple):
    choice: Choice
    failure: Failure


class Attempts:
    def __init__(self, site: Site, project: Project, evidence: Evidence) -> None:
        self._site, self._project, self._evidence = site, project, evidence
        self.candidates = Candidates(site, project.source, evidence)
        self._tried: dict[Release, _Attempt] = {}
        self._missing: set[str] = set()
        """The names that errors were about, and that the release of that build lacks."""
        self._compiled: set[Path] = set()
        self._ruled_out: tuple[str, ...] = ()
        self._has_advised = False

    @property
    def has_tried_the_default(self) -> bool:
        return self.candidates.default in self._tried

    def doubtful_sources(self, choice: Choice) -> list[Path]:
        return self.candidates.doubtful_sources(self.candidates.release_of(choice.name))

    def after(self, choice: Choice, error: BuildError) -> Outcome:
        choice, release = replace(choice, built_at=None, fits=True), self.candidates.release_of(choice.name)
        failure = Failure(error) if isinstance(error, MissingDependencyError) else judge(error, self._project.source)
        self._tried[release], self._ruled_out = _Attempt(choice, failure), choice.ruled_out
        if failure.way_around:
            error.remedy += f"\n{failure.way_around}"
        if error.log and not error.while_configuring:
            tree = error.log.parent
            self._compiled |= {tree / name for name in files_behind(tree, self._project.targets())}
        try:
            return self._outcome(release, choice, failure)
        except DownloadError as reason:
            console.warn(f"{reason.cause}, so no other release of LLVM is tried")
            return Outcome(choice, error)

    def _outcome(self, release: Release, choice: Choice, failure: Failure) -> Outcome:
        if not failure.may_be_the_release:
            # To add a package would be wasted work if the release could not compile the project anyway.
            is_hopeless = isinstance(failure.error, MissingDependencyError) and self._is_far_off(release)
            return self._nothing_fits(also=failure.error) if is_hopeless else Outcome(choice, failure.error)
        self._missing |= self.candidates.absent_from(release, failure.parts | failure.words)
        builds = len(self._tried) + len(self._ruled_out)
        if builds < _MOST_BUILDS and (other := next(self._worth_trying(failure), None)):
            console.say(f"LLVM {release.version} does not fit: {self._one_line(failure)}")
            self._advise_early()
            return Outcome(Choice(choice.evidence, other.name, other.version, self._reason_for_moving_on()))
        first = next(iter(self._tried.values()))
        if self._has_outgrown_its_statement():
            return self._nothing_fits()
        if self.candidates.named in self._tried:
            first = self._tried[self.candidates.named]
        elif not self._is_a_slip():
            return self._nothing_fits()
        if self._missing and not self.candidates.named:
            first.failure.error.remedy += (
                f"\nNo release near the project's has {_listed(self._missing)}. If that is a name of LLVM's, "
                f"the project needs another commit: {self.candidates.need}.\n{self._way_to_a_commit()}"
            )
        return Outcome(first.choice, first.failure.error)

    def _advise_early(self) -> None:
        """To rule out each further release takes a build, so the way on is named as soon as it is likely."""
        is_outgrown = self._has_outgrown_its_statement()
        if not self._has_advised and (is_outgrown or len(self._tried) >= _BUILDS_BEFORE_ADVICE):
            self._has_advised = True
            doubt = "The project has outgrown the release that it states, and" if is_outgrown else "The project"
            console.say(f"{doubt} may need a commit between two releases. {self._way_to_a_commit()}")

    def _has_outgrown_its_statement(self) -> bool:
        """Say whether the project uses names that the release which it states lacks, and that others have."""
        named = self.candidates.named
        if named is None or named not in self._tried:
            return False
        return self.candidates.any_read_has(self.candidates.absent_from(named, self._missing))

    def _is_far_off(self, release: Release) -> bool:
        needs_a_source = bool(self._evidence.leading and not self.candidates.stated)
        return needs_a_source and self.candidates.distance(release) > 1 and self._lacks_headers(release)

    def _worth_trying(self, failure: Failure) -> Iterator[Release]:
        candidates = self.candidates
        if failure.asks_for:
            pool = [each for each in candidates.all if any(says.allows(each.major) for says in failure.asks_for)]
        elif self._missing and candidates.named and (failure.parts or len(self._tried) > 1):
            pool = candidates.by_date()[:_MOST_RELEASES_READ]
        elif self._missing and not candidates.named:
            pool = list(dict.fromkeys([*candidates.plausible(), *candidates.all]))[:_MOST_RELEASES_READ]
        elif not candidates.named:
            pool = [*candidates.plausible(), *self._next_older()]
        elif self._missing:
            pool = candidates.plausible()
        else:
            pool = [each for each in candidates.all if each in (candidates.default, candidates.named)]
        for release in (each for each in pool if each not in self._tried and each.version not in self._ruled_out):
            if not candidates.absent_from(release, self._missing) and not self._lacks_headers(release, self._compiled):
                yield release

    def _next_older(self) -> list[Release]:
        """A date may be much too late. So go on backwards, for as long as that changes the error."""
        messages = [each.failure.first.message for each in self._tried.values()]
        older = (each for each in self.candidates.all if each.major < min(tried.major for tried in self._tried))
        return sorted(older, key=lambda each: each.major)[-1:] if len(set(messages)) == len(messages) else []

    def _lacks_headers(self, release: Release, of_files: set[Path] | None = None) -> bool:
        names = self.candidates.names
        included = {
            name for file, each in names.headers.items() if of_files is None or file in of_files for name in each
        }
        return bool(included and included - self.candidates.contents(release).headers)

    def _is_a_slip(self) -> bool:
        """Say whether the error is more likely the project's own: one that no release near its own would be spared."""
        failures = [each.failure for each in self._tried.values()]
        errors_differ = len({each.first.message for each in failures}) > 1
        if errors_differ or self._ruled_out or any(each.asks_for for each in failures):
            return False
        if self._missing and self.candidates.any_read_has(self._missing):
            return False
        if self._evidence.leading:
            return len(self.candidates.beside()) == 2 and not failures[0].parts
        return True

    def _reason_for_moving_on(self) -> str:
        has = f"this release has {_listed(self._missing)}" if self._missing else "this is the next likeliest release"
        return f"{self.candidates.need}, and {has}"

    def _nothing_fits(self, also: BuildError | None = None) -> Outcome:
        failures = {release: each.failure for release, each in self._tried.items()}
        lines = []
        for release in sorted({*self.candidates.beside(), *failures}, key=lambda each: each.major):
            if release in failures and not isinstance(failures[release].error, MissingDependencyError):
                lines.append(f"LLVM {release.version} fails at {self._one_line(failures[release])}")
            elif lacking := self.candidates.lacking(release) | self.candidates.absent_from(release, self._missing):
                lines.append(f"LLVM {release.version} lacks {_listed(lacking)}")
        remedy = self._way_to_a_commit()
        if also:
            remedy += f"\nAfter that, {also.cause[0].lower()}{also.cause[1:]}. {also.remedy}"
        need = self.candidates.need + (", but its code is for another" if self._has_outgrown_its_statement() else "")
        error = BuildError(f"no prebuilt LLVM fits this project: {need}", remedy, "\n".join(lines))
        return Outcome(replace(next(iter(self._tried.values())).choice, fits=False), error)

    def _way_to_a_commit(self) -> str:
        is_a_range = self.candidates.stated and not self.candidates.named
        says_nothing = is_a_range or self._has_outgrown_its_statement()
        evidence = Evidence(self._evidence.top, ()) if says_nothing else self._evidence
        pinning, cost = how_to_pin(self._site, evidence), cost_of_building(self._site, self._project.workspace.root)
        return f"{pinning}. `toyforge llvm-build` then builds what the project uses, in {cost}."

    def _one_line(self, failure: Failure) -> str:
        place, message = failure.first
        if len(message) > _LONGEST_MESSAGE:
            message = message[:_LONGEST_MESSAGE] + "..."
        place = place.removeprefix(f"{self._project.workspace.root}/")
        return f"{Path(place).name if place.startswith('/') else place}: {message}".removeprefix(": ")


def _listed(names: set[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(sorted(names)[:_NAMES_SHOWN]) + more
