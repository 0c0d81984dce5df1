"""The prebuilt releases that there are to choose from."""

from dataclasses import dataclass

from toyforge.toolchain.builtin_pin import BuiltinRelease, solved_releases
from toyforge.toolchain.catalog import release_name
from toyforge.toolchain.conda import client
from toyforge.toolchain.conda.packages import major_of, numbers_of
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.site import Site


@dataclass(frozen=True)
class Release:
    major: int
    version: str
    name: str
    """What `--toolchain` takes."""
    has_mlir: bool


def known_releases(site: Site) -> list[Release]:
    """Return the catalog's releases and those that were solved here, oldest first. This needs no network.

    A major comes more than once if someone has asked for another version of it.
    """
    pins = (*(BuiltinRelease(site, name) for name in site.catalog.prebuilt), *solved_releases(site))
    by_version: dict[str, Release] = {}
    for pin in pins:
        by_version.setdefault(pin.version, _release_of(pin))
    return [by_version[version] for version in sorted(by_version, key=numbers_of)]


def channel_releases(site: Site) -> list[Release]:
    """Return what `prebuilt-MAJOR` stands for, for each major that the channel can give, oldest first."""
    releases = []
    for offer in client.survey(site, host_platform()):
        pin = BuiltinRelease.named(site, release_name(major := major_of(offer.version)))
        releases.append(_release_of(pin) if pin.is_fixed else Release(major, offer.version, pin.name, offer.has_mlir))
    return releases


def _release_of(pin: BuiltinRelease) -> Release:
    return Release(major_of(pin.version), pin.version, pin.name, pin.has_mlir)
