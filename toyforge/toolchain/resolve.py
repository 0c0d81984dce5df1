"""The one place that chooses a toolchain: from what the user named to a pin. One never stands in for another."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from toyforge.base.errors import UsageError, suggest
from toyforge.base.paths import absolute
from toyforge.toolchain.builtin_pin import BuiltinRelease, BuiltinSource, SourceRequest
from toyforge.toolchain.catalog import number_in, release_name
from toyforge.toolchain.model import PINNED, SOURCE_NAMES, SOURCE_PATCHED, Toolchain, open_prefix
from toyforge.toolchain.named_pin import NamedPin
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.site import Site
from toyforge.toolchain.store import ID_PATTERN, Store

Chosen = NamedPin | Toolchain
"""What a choice stands for: a pin, or a toolchain that is named by its prefix or its id and so needs none."""

SourcePin = ProjectPin | BuiltinSource
"""A pin that has a `plan` for building it."""


@dataclass(frozen=True)
class Resolver:
    site: Site
    project: ProjectPin | None = None
    setting: str | None = None
    """The setting `toolchain`, from a flag, a variable or the file."""

    @property
    def own_pin(self) -> ProjectPin | None:
        """The project's pin, if it has one."""
        return self.project if self.project and self.project.exists else None

    def name_of(self, choice: str | None = None) -> str:
        """Return the choice as toyforge spells it. Without one, the setting decides, then the project's pin."""
        catalog = self.site.catalog
        return catalog.spelled(choice or self.setting or (PINNED if self.own_pin else catalog.default))

    def resolve(self, choice: str | None = None) -> Chosen:
        """Return what a name, an id or a prefix stands for. This installs nothing, and needs no network."""
        name = self.name_of(choice)
        if is_path(name):
            return _at_prefix(absolute(name))
        if name in self.site.catalog.prebuilt:
            return BuiltinRelease(self.site, name)
        if number_in(name):
            release = BuiltinRelease.named(self.site, name)
            # One that was imported has no lock here.
            return release if release.is_fixed else Store(self.site).newest_named(name) or release
        if name in SOURCE_NAMES:
            return BuiltinSource(self.site, SourceRequest(patch_series=name == SOURCE_PATCHED))
        if name == PINNED and self.project:
            return self.project
        if toolchain := Store(self.site).newest_named(name):
            return toolchain
        if Path(name).is_dir():
            raise UsageError(f"there is no toolchain named {name}", f"For the folder of that name, write ./{name}")
        if name.lower().startswith(release_name("")) and not re.fullmatch(ID_PATTERN, name):
            remedy = "A release is named by its major or by its whole version, as in prebuilt-19 or prebuilt-19.1.7."
            raise UsageError(f"there is no toolchain named {name}", remedy)
        installed = (toolchain.manifest.name for toolchain in Store(self.site).installed())
        raise UsageError(f"there is no toolchain named {name}", suggest(name, {*self.site.catalog.names, *installed}))

    def resolve_source(self, request: SourceRequest) -> SourcePin:
        """Return what `llvm-build` builds: the project's pinned source, unless `request` asks for another."""
        project = self.own_pin
        if not project or replace(request, full=False) != SourceRequest() or project.is_release:
            return BuiltinSource(self.site, request)
        if request.full and project.read_lock().pin.targets:
            remedy = "Remove them, and run `toyforge toolchain-lock`."
            raise UsageError(f"--full would build more than the `targets` that {project.settings_file} pins", remedy)
        return project


def as_builtin_release(chosen: Chosen) -> BuiltinRelease | None:
    """Return the built-in release that gives the same toolchain. Any copy of toyforge can install that by its name."""
    if isinstance(chosen, ProjectPin):
        return chosen.same_builtin()
    return chosen if isinstance(chosen, BuiltinRelease) else None


def is_path(choice: str) -> bool:
    return "/" in choice or choice in (".", "..")


def _at_prefix(prefix: Path) -> Toolchain:
    if not prefix.is_dir():
        raise UsageError(f"the toolchain {prefix} is not a folder", "`toyforge toolchain-list` shows the others.")
    return open_prefix(prefix)
