"""The source of LLVM that a project states: what `init` pins, and what it is told where no release fits."""

import re
import shlex
from pathlib import Path

from toyforge.base import addresses, console
from toyforge.base.errors import UsageError
from toyforge.project.finding.candidates import Candidates
from toyforge.project.finding.choice import first_choice, recall
from toyforge.project.finding.evidence import Evidence, read_evidence
from toyforge.project.finding.statement import Revision, Trust, Versions
from toyforge.toolchain.init import Request
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import git
from toyforge.toolchain.source.plan import COMMIT_PATTERN


def found_pin(site: Site, source: Path, build: Path) -> Request:
    """Return what plain `init` pins. A release stands in for a stated commit only once a build has tried it."""
    evidence = read_evidence(source)
    candidates, choice = Candidates(site, source, evidence), recall(build, evidence)
    if not choice and (not evidence.leading or candidates.stated):
        choice = first_choice(site, build, candidates)
    if choice and choice.fits:
        choice.announce()
        return Request(version=choice.version)
    if not (request := source_to_pin(evidence)):
        raise UsageError(f"{candidates.need}, which is not enough for a pin", how_to_pin(site, evidence) + ".")
    console.say(f"Pinning a source of LLVM: {candidates.need}")
    if not choice:
        console.say("Without a pin, `toyforge build` would first look for a prebuilt release that fits")
    return request


def source_to_pin(evidence: Evidence) -> Request | None:
    """A shortened commit cannot be fetched."""
    leading = evidence.leading
    if isinstance(leading, Versions):
        is_tagged = leading.whole and not (leading.oldest >= 18 and leading.whole.split(".")[1] == "0")
        major = leading.oldest or leading.newest
        return Request(commit=f"llvmorg-{leading.whole}" if is_tagged else f"release/{major}.x")
    same = (each for each in evidence.statements if isinstance(each, Revision) and leading)
    whole = (
        each for each in same if leading and re.fullmatch(COMMIT_PATTERN, each.id) and each.id.startswith(leading.id)
    )
    if not (revision := next(whole, None)):
        return None
    url = revision.repository
    if url and revision.trust == Trust.SUBMODULE:
        url = git.submodule_url(evidence.top, url)
    return Request(commit=revision.id, repository=url and addresses.repository(url, "the URL of the project's LLVM"))


def how_to_pin(site: Site, evidence: Evidence) -> str:
    """Return the start of a sentence, with the command."""
    if request := source_to_pin(evidence):
        own = site.catalog.source.repository.removesuffix(".git")
        is_a_fork = request.repository and request.repository.rstrip("/").removesuffix(".git") != own
        words = [*(("--repository", request.repository or "") if is_a_fork else ()), "--commit", request.commit or ""]
        return f"`toyforge init {shlex.join(words)}` pins it"
    leading = evidence.leading
    if not isinstance(leading, Revision):
        return "Once you know that commit of llvm-project, `toyforge init --commit COMMIT` pins it"
    if leading.id:
        return f"With all 40 digits of {leading.id}, `toyforge init --commit COMMIT` pins it"
    return "A tarball does not record a submodule's commit. In a clone of the project, `toyforge init` pins it"
