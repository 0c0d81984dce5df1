"""Builds a project with one release after another, for as long as its errors point to the release."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import msgspec

from toyforge.base import console
from toyforge.base.errors import BuildError, DownloadError
from toyforge.project.finding import history
from toyforge.project.finding.choice import Choice, default_choice, first_choice, recall, remember
from toyforge.project.finding.evidence import read_evidence
from toyforge.project.finding.trial import Trial
from toyforge.project.model import Project
from toyforge.project.toolchains import ensure_toolchain, is_left_to_find, site_of

if TYPE_CHECKING:
    from toyforge.project.finding.attempts import Attempts

T = TypeVar("T")


def with_fitting_llvm(project: Project, work: Callable[[Project], T]) -> T:
    """Do `work`, which starts by building the project. Where toyforge chooses the LLVM, it may be done again."""
    if not is_left_to_find(project.workspace):
        try:
            return work(project)
        except BuildError as error:
            # A build with nothing to do would notice the time of this import.
            from toyforge.project.finding.pinned_guess import with_next_pin

            raise with_next_pin(project, error) from None
    search = _Search(project)
    while True:
        try:
            return work(search.project_to_try())
        except BuildError as error:
            search.go_on_after(error)


class _Search:
    def __init__(self, project: Project) -> None:
        self._project, self._site, self._build = project, site_of(project.workspace), project.workspace.build
        project.require_buildable()
        self._evidence = read_evidence(project.source)
        self._choice = recall(self._build, self._evidence) or self._first_choice()

    def project_to_try(self) -> Project:
        self._choice.announce()
        if self._choice.built_at is None and self._choice.name != self._site.catalog.default:
            self._install_or_fall_back()
        is_in_doubt = self._choice.built_at is None and self._choice.reason
        doubtful = self._attempts.doubtful_sources(self._choice) if is_in_doubt else []
        return replace(self._project.with_settings(toolchain=self._choice.name), trial=Trial(doubtful, self._confirm))

    def go_on_after(self, error: BuildError) -> None:
        """Choose the next release, or raise the error that the user should see."""
        if self._choice.built_at == history.head_of(self._project.source):
            raise error
        outcome = self._attempts.after(self._choice, error)
        if error.log:
            remember(error.log.parent, outcome.choice)
        if outcome.error:
            raise outcome.error
        self._choice = outcome.choice

    @cached_property
    def _attempts(self) -> "Attempts":
        # A build with nothing to do would notice the time of this import.
        from toyforge.project.finding.attempts import Attempts

        return Attempts(self._site, self._project, self._evidence)

    def _first_choice(self) -> Choice:
        if not self._evidence.leading:
            return default_choice(self._site, self._evidence)
        return first_choice(self._site, self._build, self._attempts.candidates)

    def _install_or_fall_back(self) -> None:
        try:
            ensure_toolchain(self._project.workspace, self._choice.name)
        except DownloadError as error:
            if self._attempts.has_tried_the_default:
                raise
            console.warn(f"{error.cause}, so the default LLVM is tried")
            self._choice = default_choice(self._site, self._evidence)

    def _confirm(self, tree: Path) -> None:
        self._choice = msgspec.structs.replace(self._choice, built_at=history.head_of(self._project.source), fits=True)
        remember(tree, self._choice)
