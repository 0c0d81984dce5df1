"""Reads files out of a conda package, without writing any. Most of a package is libraries that nobody asked for."""

import bz2
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import zstandard

_BLOCK_BYTES = 1 << 16


def files_in(archive: Path, folders: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    """Yield the path and the content of each regular file in these folders, whose names end in a slash."""
    with ExitStack() as stack:
        stream: IO[bytes]
        if archive.suffix == ".conda":
            package = stack.enter_context(zipfile.ZipFile(archive))
            stream = zstandard.ZstdDecompressor().stream_reader(package.open(f"pkg-{archive.stem}.tar.zst"))
        else:
            stream = bz2.BZ2File(archive)
        stack.enter_context(stream)
        tar = stack.enter_context(tarfile.open(fileobj=stream, mode="r|", bufsize=_BLOCK_BYTES))
        for member in tar:
            if member.isreg() and member.name.startswith(folders) and (file := tar.extractfile(member)):
                yield member.name, file.read()
