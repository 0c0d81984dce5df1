"""Fills the image: `python -m toyforge.container.provision NAME PREFIX ARCHIVE`; the archive need not exist.

It imports none of the tasks, so the image copies little, and an edit elsewhere leaves its toolchain layer alone.
"""

import os
import sys
from pathlib import Path

from toyforge.base import console, settings
from toyforge.base.errors import UsageError, suggest
from toyforge.base.locations import DATA, cache_folder
from toyforge.process.host import Host
from toyforge.toolchain import install
from toyforge.toolchain.archive import import_toolchain
from toyforge.toolchain.builtin_pin import BuiltinSource
from toyforge.toolchain.model import Toolchain
from toyforge.toolchain.overlay import IMAGE_OVERLAY, write_overlay
from toyforge.toolchain.parts.folders import IMAGE_PARTS
from toyforge.toolchain.resolve import Resolver
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import builder


def provision(name: str, prefix: Path, archive: Path) -> None:
    given = settings.read(DATA / settings.FILE_NAME).merged(os.environ, {})
    site = Site(DATA / "llvm", cache_folder(given.home), given.conda_mirror, given.jobs)
    toolchain = import_toolchain(site, str(archive), None, prefix) if archive.exists() else _install(site, name, prefix)
    if IMAGE_OVERLAY.parent.is_dir():
        write_overlay(site, toolchain, IMAGE_OVERLAY, IMAGE_PARTS)


def _install(site: Site, name: str, prefix: Path) -> Toolchain:
    chosen = Resolver(site).resolve(name)
    if isinstance(chosen, Toolchain):
        raise UsageError(f"{name} is not one of toyforge's own toolchains", suggest(name, site.catalog.names))
    if isinstance(chosen, BuiltinSource):
        return builder.build(site, chosen.plan(), Host(), prefix)
    return install.install(chosen, prefix)


if __name__ == "__main__":
    with console.exit_on_failure():
        provision(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
