"""Makes the parts that a build environment lacks. Downloads happen on this machine, and builds in the environment."""

import os
import shutil
from functools import cached_property
from pathlib import Path

import msgspec

from toyforge.base import console, documents
from toyforge.base.errors import BuildError, ToolchainError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.base.files import link_tree, require_space
from toyforge.process.build_log import run_logged, show_steps
from toyforge.toolchain.builtin_pin import PartPackages
from toyforge.toolchain.conda import client
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import TOOLCHAIN_LINK, Toolchain
from toyforge.toolchain.overlay import PARTS_LINK, PARTS_LIST, PartsList
from toyforge.toolchain.parts import folders, source_files
from toyforge.toolchain.parts.folders import RECORD_NAME, PartRecord
from toyforge.toolchain.parts.kinds import PARTS, Part
from toyforge.toolchain.site import Site
from toyforge.toolchain.store import Store


class Supply:
    def __init__(self, site: Site, environment: BuildEnvironment) -> None:
        self._site, self._environment, self._folder = site, environment, environment.parts_folder

    @property
    def lacking(self) -> list[Part]:
        """The parts that the toolchain itself does not have, whether or not they have been made."""
        return [PARTS[name] for name in self._list.lacking]

    @property
    def python(self) -> Path:
        """The interpreter that bindings are built for, as commands see it."""
        return self._environment.overlay / self._list.python

    def place_of(self, part: Part) -> Path:
        """Return its folder as commands see it."""
        return self._environment.overlay / PARTS_LINK / part.name

    def has(self, part: Part) -> bool:
        return (self._folder / part.name / RECORD_NAME).exists()

    def is_pending(self, part: Part) -> bool:
        return not all(map(self.has, _with_its_needs(part))) and part in self.lacking

    def ensure(self, part: Part) -> None:
        """Make the part, after those that it needs. One that the toolchain has itself is left out."""
        for each in _with_its_needs(part) if self.is_pending(part) else ():
            with locked(self._folder / ".locks" / each.name, f"making {each.name}"):
                if not self.has(each):
                    self._add(each)

    @cached_property
    def _list(self) -> PartsList:
        environment, file = self._environment, self._environment.overlay / PARTS_LIST
        if environment.in_container:
            return msgspec.json.decode(
                environment.executor.capture(environment.command("cat", file)).stdout, type=PartsList
            )
        return msgspec.json.decode(file.read_bytes(), type=PartsList)

    @cached_property
    def _on_this_machine(self) -> Toolchain:
        """The same toolchain with files that can be read here, if there is such a copy."""
        toolchain = self._environment.toolchain
        copy = Store(self._site).with_identity(toolchain.manifest.identity) if self._environment.in_container else None
        return copy or toolchain

    def _add(self, part: Part) -> None:
        toolchain = self._environment.toolchain
        with temporary_folder(self._folder, ".draft-") as scratch:
            (scratch / TOOLCHAIN_LINK).symlink_to(toolchain.prefix)
            (scratch / TOOLCHAIN_LINK).replace(self._folder / TOOLCHAIN_LINK)
            if copy := folders.made_for(self._site.cache, self._on_this_machine).get(part.name):
                link_tree(copy, scratch / "part")
            else:
                console.say(f"Making {part.title}, once for {toolchain}: {part.cost}")
                (self._install if part.made_of == "packages" else self._build)(part, scratch)
                documents.write_json(scratch / "part" / RECORD_NAME, PartRecord(part.name, toolchain.manifest.identity))
            # A power cut must not leave the name without the contents.
            os.sync()
            if (place := self._folder / part.name).exists():
                place.rename(scratch / "damaged")
            (scratch / "part").rename(place)

    def _install(self, part: Part, scratch: Path) -> None:
        packages, downloads = PartPackages(self._site, part.name).to_install(), self._folder / f".{part.name}-downloads"
        client.require_room(packages, self._folder, downloads, f"the part {part.name}")
        client.install(self._site, packages, scratch / "part", downloads)
        shutil.rmtree(downloads)

    def _build(self, part: Part, scratch: Path) -> None:
        environment, log = self._environment, self._folder / f"{part.name}.log"
        require_space(scratch, part.megabytes * 3_000_000, f"the part {part.name}")
        shutil.copytree(self._site.data / "parts", scratch / "recipes", copy_function=shutil.copyfile)
        if part.made_of == "source":
            source_files.copy_used(self._source(), scratch / "source")
        seen = environment.overlay / PARTS_LINK / scratch.name
        options = (f"-DPART={part.name}", f"-DSOURCE={seen / 'source'}", f"-DCMAKE_INSTALL_PREFIX={seen / 'part'}")
        steps = (
            ("cmake", "-G", "Ninja", "-S", seen / "recipes", "-B", seen / "build", *options),
            ("ninja", "-C", seen / "build", "-j", str(environment.jobs), "install"),
        )
        log.unlink(missing_ok=True)
        try:
            with console.progress(f"Making {part.name}") as meter:
                for step in steps:
                    run_logged(
                        environment.executor,
                        environment.command(*step),
                        log,
                        f"Making the part {part.name}",
                        show_steps(meter),
                    )
        except BuildError as error:
            # As a BuildError, it would be taken for a fault in the project's code.
            raise ToolchainError(error.cause, error.remedy, error.details) from None
        log.unlink()

    def _source(self) -> Path:
        from toyforge.toolchain.parts.release_source import release_source

        toolchain = self._on_this_machine
        return source_files.kept_in(toolchain.prefix) or release_source(self._site, toolchain.manifest)


def _with_its_needs(part: Part) -> list[Part]:
    return [*(each for needed in part.needs for each in _with_its_needs(needed)), part]
