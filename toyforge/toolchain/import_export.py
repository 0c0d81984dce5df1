"""Exports and imports toolchains."""

from pathlib import Path

from toyforge.base import addresses, documents, download
from toyforge.base.errors import UsageError
from toyforge.base.file_locks import locked
from toyforge.base.files import replacing
from toyforge.base.locations import writable_cache
from toyforge.base.paths import absolute
from toyforge.base.workspace import Workspace
from toyforge.toolchain import select
from toyforge.toolchain.archive import is_unpacked_in, read_manifest, unpack_archive, write_archive
from toyforge.toolchain.install import install_in
from toyforge.toolchain.model import Manifest, Toolchain


def export_toolchain(workspace: Workspace, name: str | None, output: Path | None) -> Path:
    toolchain = select.ensure(workspace, name)
    manifest = toolchain.manifest
    if manifest.kind == "external":
        raise UsageError(f"{toolchain.prefix} was not made by toyforge, so it may need files from anywhere")
    if output is None or output.is_dir():
        output = (output or Path()) / f"toyforge-{manifest.id}-{manifest.version}-{manifest.platform}.tar.zst"
    if output.exists():
        raise UsageError(f"{output} exists", "Remove it, or choose another --output.")
    with replacing(output) as draft, draft.open("w+b") as file:
        write_archive(toolchain, file)
    return output


def import_toolchain(workspace: Workspace, location: str, sha256: str | None, prefix: Path | None) -> Toolchain:
    """Install from a file or a URL, into `prefix` or the cache."""
    location = addresses.url_or_path(location, "the archive to import")
    downloads = writable_cache(workspace.cache) / "downloads"
    if sha256:
        archive = download.fetch(location, download.checked_sha256(sha256), downloads)
        return install_archive(workspace, archive, prefix)
    if not addresses.is_url(location):
        if not (archive := absolute(location)).is_file():
            raise UsageError(f"there is no file {archive}")
        return install_archive(workspace, archive, prefix)
    # The archive's own checksum tells whether a resumed download is whole.
    archive = downloads / f"{documents.fingerprint(location)}.part"
    with locked(downloads, "downloading"):
        download.download(location, archive)
        try:
            return install_archive(workspace, archive, prefix)
        finally:
            archive.unlink()


def install_archive(
    workspace: Workspace, archive: Path, prefix: Path | None, checked: Manifest | None = None
) -> Toolchain:
    """`checked` is the archive's manifest, if the caller has read it: reading it hashes the whole file."""
    manifest = checked or read_manifest(archive)

    def fill(folder: Path) -> Manifest:
        unpack_archive(archive, folder)
        return manifest

    return install_in(workspace, prefix, manifest.id, fill, lambda folder: is_unpacked_in(archive, folder))
