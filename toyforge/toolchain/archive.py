"""Exports and imports a toolchain as one file: a deterministic .tar.zst that ends in its own SHA-256."""

import filecmp
import hashlib
import os
import struct
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from typing import BinaryIO

import msgspec
import zstandard

from toyforge.base import addresses, archives, console, documents, download
from toyforge.base.errors import ArchiveError, ChecksumError, ToolchainError, UsageError
from toyforge.base.file_locks import locked
from toyforge.base.files import replacing
from toyforge.base.paths import absolute
from toyforge.toolchain.model import MANIFEST_NAME, Manifest, Toolchain, host_platform
from toyforge.toolchain.parts.folders import IN_AN_EXPORT, made_for
from toyforge.toolchain.site import Site
from toyforge.toolchain.store import Store

# The trailer is a frame that zstd skips, so plain `tar --zstd -xf` reads the file too.
_MAGIC = b"toyforge-toolchain-archive "
_LABEL = _MAGIC + b"1\n"
_DIGEST_SIZE = 32
_TRAILER_START = struct.pack("<II", 0x184D2A50, len(_LABEL) + _DIGEST_SIZE) + _LABEL
_TRAILER_SIZE = len(_TRAILER_START) + _DIGEST_SIZE
_MAX_MANIFEST_SIZE = 1 << 20
_REMEDY = "Copy or download it again, or make a new one with `toyforge toolchain-export`."


def export_toolchain(site: Site, toolchain: Toolchain, output: Path | None) -> Path:
    """Write the archive, and return it. `output` is a new file, or a folder for one."""
    manifest = toolchain.manifest
    if manifest.kind == "external":
        raise UsageError(f"{toolchain.prefix} was not made by toyforge, so it may need files from anywhere")
    if output is None or output.is_dir():
        output = (output or Path()) / f"toyforge-{manifest.id}-{manifest.version}-{manifest.platform}.tar.zst"
    if output.exists():
        raise UsageError(f"{output} exists", "Remove it, or choose another --output.")
    with replacing(output) as draft, draft.open("w+b") as file:
        write_archive(toolchain, file, made_for(site.cache, toolchain))
    return output


def import_toolchain(site: Site, location: str, sha256: str | None, prefix: Path | None) -> Toolchain:
    """Install from a file or a URL, into `prefix` or the cache."""
    location = addresses.url_or_path(location, "the archive to import")
    downloads = site.downloads
    if sha256:
        archive = download.fetch(location, download.checked_sha256(sha256), downloads)
        return install_archive(site, archive, prefix)
    if not addresses.is_url(location):
        if not (archive := absolute(location)).is_file():
            raise UsageError(f"there is no file {archive}")
        return install_archive(site, archive, prefix)
    # The archive's own checksum tells whether a resumed download is whole.
    archive = downloads / f"{documents.fingerprint(location)}.part"
    with locked(downloads, "downloading"):
        download.download(location, archive)
        try:
            return install_archive(site, archive, prefix)
        finally:
            archive.unlink()


def install_archive(site: Site, archive: Path, prefix: Path | None, checked: Manifest | None = None) -> Toolchain:
    """`checked` is the archive's manifest, if the caller has read it: reading it hashes the whole file."""
    manifest = checked or read_manifest(archive)

    def fill(folder: Path) -> Manifest:
        unpack_archive(archive, folder)
        return manifest

    return Store(site).install(manifest.id, fill, prefix, lambda folder: is_unpacked_in(archive, folder))


def write_archive(toolchain: Toolchain, file: BinaryIO, parts: Mapping[str, Path]) -> None:
    """`file` must be empty, and open for reading too. `parts` has the folder of each that goes along."""
    prefix = toolchain.prefix
    # The manifest and the parts come first, so that they can be read without unpacking the rest.
    paths = {Path(MANIFEST_NAME): prefix / MANIFEST_NAME}
    for name, folder in sorted(parts.items()):
        kept = (path for path in sorted(folder.rglob("*")) if "__pycache__" not in path.relative_to(folder).parts)
        paths |= {Path(IN_AN_EXPORT, name, path.relative_to(folder)): path for path in kept}
    own = {path.relative_to(prefix): path for path in sorted(prefix.rglob("*"))}
    paths |= {name: path for name, path in own.items() if name.parts[0] != IN_AN_EXPORT}
    compressor = zstandard.ZstdCompressor(threads=-1).stream_writer(file, closefd=False)
    with compressor, tarfile.open(fileobj=compressor, mode="w|") as tar, console.progress("Packing") as meter:
        for done, (member, path) in enumerate(paths.items()):
            meter.update(done, len(paths))
            _add(tar, path, str(member))
    file.write(_TRAILER_START + _digest(file, file.tell()))
    file.flush()


def read_manifest(archive: Path) -> Manifest:
    """Check that the archive is whole and meant for this machine, and say what it holds."""
    _check_trailer(archive)
    with _open(archive) as (tar, _):
        first = tar.next()
        content = first and first.name == MANIFEST_NAME and first.size < _MAX_MANIFEST_SIZE and tar.extractfile(first)
        if not content:
            raise ArchiveError(f"{archive} does not start with a manifest", _REMEDY)
        fields = documents.versioned(msgspec.json.decode(content.read()), str(archive))
    manifest = documents.convert(fields, Manifest, str(archive))
    if manifest.identity != documents.fingerprint(manifest.inputs):
        raise ArchiveError(f"the manifest in {archive} does not match its own identity", _REMEDY)
    if manifest.platform != host_platform():
        raise ToolchainError(
            f"{archive} is for {manifest.platform}, and this machine is {host_platform()}",
            "Export a toolchain from a machine of this kind.",
        )
    return manifest


def parts_in(archive: Path) -> set[str]:
    with _open(archive) as (tar, _):
        names = (Path(member.name).parts for member in islice(tar, 1, None))
        return {name[1] for name in takewhile(lambda name: name[0] == IN_AN_EXPORT, names)}


def unpack_archive(archive: Path, folder: Path) -> None:
    """Leaves out the manifest, whose presence marks a toolchain as complete."""
    total = archive.stat().st_size
    with _open(archive) as (tar, file), console.progress("Unpacking") as meter:

        def contents() -> Iterator[tuple[tarfile.TarInfo, str]]:
            for member in tar:
                meter.update(file.tell(), total)
                if Path(member.name) != Path(MANIFEST_NAME):
                    yield member, member.name

        archives.unpack(tar, contents(), folder)


def is_unpacked_in(archive: Path, folder: Path) -> bool:
    """Say whether `folder` still has every file of the archive, unchanged."""
    with _open(archive) as (tar, _):
        return all(_is_as_packed(tar, member, folder) for member in tar if member.name != MANIFEST_NAME)


def _is_as_packed(tar: tarfile.TarFile, member: tarfile.TarInfo, folder: Path) -> bool:
    path = folder / member.name
    if member.islnk():
        original = folder / member.linkname
        return path.exists() and (path.samefile(original) or filecmp.cmp(path, original, shallow=False))
    if member.issym():
        return path.is_symlink() and str(path.readlink()) == member.linkname
    if not (content := tar.extractfile(member)):
        return path.is_dir()
    if not path.is_file() or (path.stat().st_size, path.stat().st_mode & 0o100) != (member.size, member.mode & 0o100):
        return False
    with path.open("rb") as file:
        return all(piece == file.read(len(piece)) for piece in iter(lambda: content.read(1 << 20), b""))


def _add(tar: tarfile.TarFile, path: Path, name: str) -> None:
    """A new TarInfo has no owner and no time."""
    member = tarfile.TarInfo(name)
    if path.is_symlink():
        member.type, member.linkname = tarfile.SYMTYPE, str(path.readlink())
        return tar.addfile(member)
    member.mode = 0o755 if path.stat().st_mode & 0o100 else 0o644
    if path.is_dir():
        member.type = tarfile.DIRTYPE
        return tar.addfile(member)
    member.size = path.stat().st_size
    with path.open("rb") as content:
        return tar.addfile(member, content)


@contextmanager
def _open(archive: Path) -> Iterator[tuple[tarfile.TarFile, BinaryIO]]:
    decompressor = zstandard.ZstdDecompressor()
    try:
        with archive.open("rb") as file, tarfile.open(fileobj=decompressor.stream_reader(file), mode="r|") as tar:
            yield tar, file
    except (tarfile.TarError, zstandard.ZstdError, msgspec.DecodeError) as error:
        raise ArchiveError(f"{archive} is damaged: {error}", _REMEDY) from None


def _check_trailer(archive: Path) -> None:
    with archive.open("rb") as file:
        body_size = max(file.seek(0, os.SEEK_END) - _TRAILER_SIZE, 0)
        file.seek(body_size)
        trailer = file.read()
        if not trailer.startswith(_TRAILER_START):
            if _MAGIC in trailer and _LABEL not in trailer:
                raise ArchiveError(f"{archive} has a later format than this toyforge reads", "Update toyforge.")
            raise ArchiveError(f"{archive} is cut short, or is not an exported toolchain", _REMEDY)
        if _digest(file, body_size) != trailer[-_DIGEST_SIZE:]:
            raise ChecksumError(f"{archive} is damaged: its contents do not match its checksum", _REMEDY)


def _digest(file: BinaryIO, size: int) -> bytes:
    """Hash the first `size` bytes, and leave the position after them."""
    digest = hashlib.sha256()
    file.seek(0)
    for start in range(0, size, 1 << 20):
        digest.update(file.read(min(1 << 20, size - start)))
    return digest.digest()
