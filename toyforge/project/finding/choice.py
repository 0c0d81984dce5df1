"""The release that a project builds with for now: the one that is remembered among its trees, or else a first guess."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from toyforge.base import console, documents
from toyforge.base.errors import DownloadError
from toyforge.project.finding.evidence import Evidence, read_evidence
from toyforge.project.trees import EDITOR_FILES, OWN_FOLDER
from toyforge.project.variant import SUFFIX_PATTERN
from toyforge.toolchain.site import Site

if TYPE_CHECKING:
    from toyforge.project.finding.candidates import Candidates

_FILE = f"{OWN_FOLDER}/choice.json"


class Choice(documents.Record, frozen=True):
    evidence: str
    """The fingerprint of what the project stated. The choice holds only for that."""
    name: str
    version: str
    reason: str = ""
    """Empty for the default in a project that states nothing."""
    built_at: str | None = None
    """The project's own commit when it last built with this release. Empty without git, and None until it has built."""
    fits: bool = True
    """False if no release does. This one is then where the next search starts."""
    ruled_out: tuple[str, ...] = ()
    """The versions that were pinned as guesses before this one, and did not fit."""

    def announce(self) -> None:
        if self.reason:
            console.say(f"Choosing LLVM {self.version}: {self.reason}")


def recall(build: Path, evidence: Evidence) -> Choice | None:
    stored = (documents.read_or_none(file, Choice) for file in _files_in(build))
    return next((choice for choice in stored if choice and choice.evidence == evidence.fingerprint), None)


def remember(tree: Path, choice: Choice) -> None:
    """The tree that was built last holds the choice for all of them."""
    documents.write_json(tree / _FILE, choice)
    for file in set(_files_in(tree.parents[1])) - {tree / _FILE}:
        file.unlink(missing_ok=True)


def _files_in(build: Path) -> list[Path]:
    return sorted(build.glob(f"trees/*/{_FILE}"))


def default_choice(site: Site, evidence: Evidence, reason: str = "") -> Choice:
    return Choice(evidence.fingerprint, site.catalog.default, site.catalog.prebuilt[site.catalog.default], reason)


def first_choice(site: Site, build: Path, candidates: "Candidates") -> Choice:
    evidence = candidates.evidence
    if not evidence.leading:
        return default_choice(site, evidence)
    if not _files_in(build) and _was_built_with(site.catalog.default, build):
        return default_choice(site, evidence, "the project was last built with it")
    try:
        release = candidates.stated or candidates.likeliest()
    except DownloadError as error:
        console.warn(f"{error.cause}, so the default LLVM is tried")
        return default_choice(site, evidence)
    is_named = release == candidates.stated
    reason = (
        evidence.describe(evidence.leading) if is_named else f"{candidates.need}, and this is the likeliest release"
    )
    return Choice(evidence.fingerprint, release.name, release.version, reason)


@cache
def choice_without_building(site: Site, source: Path, build: Path) -> Choice:
    """For a task that needs a toolchain, and builds nothing that could show a guess to be wrong."""
    from toyforge.project.finding.candidates import Candidates

    evidence = read_evidence(source)
    choice = recall(build, evidence) or first_choice(site, build, Candidates(site, source, evidence))
    choice.announce()
    return choice


def last_built_tree(build: Path) -> str:
    """Return its name, or nothing if no build has succeeded. Only one that does moves this link."""
    link = build / EDITOR_FILES[0]
    return link.readlink().parent.name if link.is_symlink() and link.exists() else ""


def _was_built_with(toolchain_name: str, build: Path) -> bool:
    return bool(re.fullmatch(rf"\w+-{re.escape(toolchain_name)}-[0-9a-f]{{8}}{SUFFIX_PATTERN}", last_built_tree(build)))
