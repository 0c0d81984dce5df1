"""What a release has for projects to name: its headers, libraries, TableGen records and identifiers."""

import re
import string
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.base.locations import writable_cache
from toyforge.toolchain import install
from toyforge.toolchain.builtin_pin import BuiltinRelease
from toyforge.toolchain.catalog import release_name
from toyforge.toolchain.conda.packages import LockedPackage
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.releases import Release
from toyforge.toolchain.site import Site

_FOLDER_NAME = "toyforge-contents"

_HEADER_FOLDERS = ("include/mlir/", "include/mlir-c/", "include/llvm/", "include/llvm-c/")
_CMAKE_FOLDERS = ("lib/cmake/llvm/", "lib/cmake/mlir/")
_FOLDERS = (*_HEADER_FOLDERS, *_CMAKE_FOLDERS)

_IMPORTED_TARGET = re.compile(rb"(?m)^add_(?:library|executable)\(([^\s)]+) [A-Z ]*IMPORTED")
_STRING = rb'"[^"\\\n]*(?:\\.[^"\\\n]*)*"'
_COMMENT = rb"//[^\n]*|/\*(?s:.*?)\*/"
# A string is matched too, and kept by the group, so that the // of a URL in it starts no comment.
_STRING_OR_COMMENT = re.compile(rb"(%b|'\"')|%b" % (_STRING, _COMMENT))
_CODE_BLOCK = rb"\[\{(?s:.*?)\}\]"
_TABLEGEN_TEXT = re.compile(rb"(%b)|(%b)|%b" % (_CODE_BLOCK, _STRING, _COMMENT))
_RECORD = re.compile(rb"\b(?:class|multiclass|def|defvar)\s+(\w+)")
_IN_WORDS = (string.ascii_letters + string.digits + "_").encode()
_ALL_ELSE_TO_SPACES = bytes(byte if byte in _IN_WORDS else ord(" ") for byte in range(256))


@dataclass(frozen=True)
class Contents:
    headers: frozenset[str]
    """By their paths below include/. TableGen's files, and what it has generated, count too."""
    libraries: frozenset[str]
    """The targets that CMake imports, programs included."""
    records: frozenset[str]
    """The names that .td files spell out. Those that `defm` or `#` puts together are missing."""
    words: frozenset[str]
    """The identifiers in the headers, outside of comments."""


class _Stored(documents.Record, frozen=True):
    """Each set as one string, which loads several times faster than a list."""

    headers: str
    libraries: str
    records: str
    words: str


def contents_of(site: Site, release: Release) -> Contents:
    """Return them from the cache, or else from the toolchain or its two packages. This installs nothing."""
    name = f"{'mlir' if release.has_mlir else 'llvm'}-{release.version}.{host_platform()}.json"
    if not (stored := documents.read_or_none(site.cache / _FOLDER_NAME / name, _Stored)):
        folder = writable_cache(site.cache, _FOLDER_NAME)
        with locked(folder, "reading a release's headers"):
            if not (stored := documents.read_or_none(folder / name, _Stored)):
                documents.write_json(folder / name, stored := _scan(_files_of(site, release, folder)))
    sets = (stored.headers, stored.libraries, stored.records, stored.words)
    return Contents(*(frozenset(each.split()) for each in sets))


def _files_of(site: Site, release: Release, folder: Path) -> Iterator[tuple[str, bytes]]:
    """Yield the path in the prefix, and the content, of each header and CMake file."""
    pin = BuiltinRelease.named(site, release_name(release.version))
    if toolchain := install.find(pin):
        paths = (path for each in _FOLDERS for path in (toolchain.prefix / each).rglob("*") if path.is_file())
        yield from ((path.relative_to(toolchain.prefix).as_posix(), path.read_bytes()) for path in paths)
        return
    from toyforge.toolchain.conda.package_files import files_in

    with temporary_folder(folder, ".packages-") as scratch:
        for archive in _download(site, release, pin.library_packages(), scratch):
            yield from files_in(archive, _FOLDERS)


def _download(site: Site, release: Release, packages: tuple[LockedPackage, ...], folder: Path) -> list[Path]:
    from toyforge.toolchain.conda.channel import Channel

    total = sum(package.size for package in packages)
    console.say(f"Downloading {console.size(total)} of LLVM {release.version}, to see whether its headers fit")
    channel, archives, before = Channel(site.catalog.conda.channel, site.conda_mirror), [], 0
    with console.progress("Downloading") as meter:

        def on_progress(done: int, _: int) -> None:
            meter.update(before + done, total, console.size(before + done))

        for package in packages:
            archives.append(channel.fetch_package(package, folder, on_progress))
            before += package.size
    return archives


def _scan(files: Iterable[tuple[str, bytes]]) -> _Stored:
    headers: set[bytes] = set()
    libraries: set[bytes] = set()
    records: set[bytes] = set()
    words: set[bytes] = set()
    for path, content in files:
        if path.startswith(_CMAKE_FOLDERS):
            libraries.update(_IMPORTED_TARGET.findall(content))
            continue
        headers.add(path.removeprefix("include/").encode())
        if path.endswith(".td"):
            parts = _TABLEGEN_TEXT.split(content)
            tablegen, blocks, strings = b" ".join(parts[::3]), filter(None, parts[1::3]), filter(None, parts[2::3])
            records.update(_RECORD.findall(tablegen))
            code = b" ".join([tablegen, *map(_without_comments, blocks), *strings])
        else:
            code = _without_comments(content)
        words.update(code.translate(_ALL_ELSE_TO_SPACES).split())
    identifiers = (word for word in words if not word[:1].isdigit())
    return _Stored(*(b" ".join(sorted(each)).decode() for each in (headers, libraries, records, identifiers)))


def _without_comments(code: bytes) -> bytes:
    return b" ".join(filter(None, _STRING_OR_COMMENT.split(code)))
