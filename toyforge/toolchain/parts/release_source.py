"""Gets the files of a release's source that parts are built from: once, and verified."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from toyforge.base import console, documents, download
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import ChecksumError, DownloadError, UsageError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.base.files import sha256_of
from toyforge.base.locations import writable_cache
from toyforge.toolchain.catalog import ReleaseSource
from toyforge.toolchain.model import Manifest
from toyforge.toolchain.parts import source_files
from toyforge.toolchain.site import Site
from toyforge.toolchain.source.unpack import unpack_files

_FOLDER_NAME = "toyforge-sources"
_SETTING = "the setting llvm_source"
_ARCHIVE_SUFFIXES = (".tar", ".tgz", ".gz", ".xz", ".bz2")


def release_source(site: Site, manifest: Manifest) -> Path:
    """Return a folder in the cache that is laid out as llvm-project is."""
    releases, sources = source_files.releases_for(manifest, site.catalog), writable_cache(site.cache, _FOLDER_NAME)
    with locked(sources, "fetching LLVM's source"):
        if not (folder := sources / manifest.version).exists():
            with temporary_folder(sources, ".draft-") as scratch:
                _fetch(site, releases, scratch / "source")
                # A power cut must not leave the name without the contents.
                os.sync()
                (scratch / "source").rename(folder)
    return folder


def _fetch(site: Site, releases: Mapping[str, ReleaseSource], draft: Path) -> None:
    draft.mkdir()
    with _local_copy(site, releases) as (origin, place):
        if place.is_dir():
            source_files.copy_used(place, draft)
        else:
            console.say(f"Reading LLVM's source from {without_secrets(origin)}")
            unpack_files(place, source_files.is_used, draft)
        if (digest := source_files.digest_of(draft)) in (each.files for each in releases.values()):
            return
        if place.is_file() and sha256_of(place) in (each.sha256 for each in releases.values()):
            return
    version, release = next(iter(releases.items()))
    other = next((name for name, each in site.catalog.release_sources.items() if each.files == digest), None)
    if other:
        cause = f"{without_secrets(origin)} is the source of LLVM {other}, and this toolchain needs that of {version}"
    elif any(each.files for each in releases.values()):
        cause = f"the files in {without_secrets(origin)} are not those of LLVM {version}"
    else:
        cause = f"{without_secrets(origin)} is not the one archive of LLVM {version} that toyforge can verify"
    raise ChecksumError(cause, f"Nothing was built from it. Give {_SETTING} a copy of {release.url}")


@contextmanager
def _local_copy(site: Site, releases: Mapping[str, ReleaseSource]) -> Iterator[tuple[str, Path]]:
    """Yield where the source is from, and its archive or folder on this machine."""
    version, release = next(iter(releases.items()))
    if site.llvm_source and (path := download.local_path(site.llvm_source)):
        place = _on_this_machine(path, list(releases))
        yield str(place), place
        return
    with locked(site.downloads, "downloading"):
        url, archive = _download(site, _addresses(site.llvm_source, version, release), version)
        try:
            yield url, archive
        finally:
            archive.unlink()


def _on_this_machine(path: Path, versions: list[str]) -> Path:
    if path.is_file() or (path / "mlir/python").is_dir():
        return path
    if not path.is_dir():
        raise UsageError(f"{_SETTING} names {path}, and there is no such file or folder")
    named = (
        file for version in versions for depth in ("", "*/") for file in sorted(path.glob(f"{depth}*llvm*{version}.*"))
    )
    if not (archive := next((file for file in named if _is_archive(file.name)), None)):
        remedy = f"Put one there that has the version in its name, such as llvm-project-{versions[0]}.src.tar.xz."
        raise UsageError(f"{_SETTING} names {path}, which has no archive of LLVM {versions[0]}", remedy)
    return archive


def _addresses(setting: str | None, version: str, release: ReleaseSource) -> list[str]:
    from toyforge.base import network

    if not setting:
        return [release.url]
    if _is_archive((root := network.checked_url(setting, _SETTING)).path):
        return [setting]
    packed = f"llvm-project-{version}.src.tar.xz"
    names = dict.fromkeys((PurePosixPath(release.url).name, packed, f"llvmorg-{version}/{packed}"))
    return [network.url_under(root, name) for name in names]


def _download(site: Site, urls: list[str], version: str) -> tuple[str, Path]:
    """Take the first that the server has. A download that is cut short goes on in the next run."""
    from toyforge.base import network

    url, *others = urls
    archive = site.downloads / f"{documents.fingerprint(url)}.part"
    try:
        download.download(url, archive)
    except DownloadError as error:
        if others and isinstance(error, network.NotFoundError):
            return _download(site, others, version)
        error.remedy += f"\nTOYFORGE_LLVM_SOURCE takes a mirror, or an archive of LLVM {version} on this machine."
        raise
    return url, archive


def _is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVE_SUFFIXES)
