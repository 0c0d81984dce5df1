"""From LLVM's source archive to the folders that the build reads."""

import lzma
import os
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from toyforge.base import archives, console
from toyforge.base.errors import ArchiveError
from toyforge.toolchain.source.plan import SourceFolders

_REMEDY = "toyforge takes a .tar.xz or .tar.gz of the whole llvm-project, inside one top folder."


def unpack_source(archive: Path, folders: SourceFolders, target: Path) -> None:
    """Make `target` in one step, so that its presence means that it is whole."""
    draft = target.with_suffix(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    try:
        unpack_files(archive, folders.holds, draft)
        source_version(draft)
        # A power cut must not leave the name without the contents.
        os.sync()
        draft.rename(target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def unpack_files(archive: Path, is_wanted: Callable[[str], bool], folder: Path) -> None:
    """`is_wanted` gets each name from below the archive's top folder."""
    total = archive.stat().st_size
    try:
        with archive.open("rb") as file, tarfile.open(fileobj=file) as tar, console.progress("Unpacking") as meter:

            def wanted() -> Iterator[tuple[tarfile.TarInfo, str]]:
                for member in tar:
                    meter.update(file.tell(), total)
                    name = member.name.removeprefix("./").partition("/")[2]
                    if is_wanted(name):
                        yield member, name

            archives.unpack(tar, wanted(), folder)
    except (tarfile.TarError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise ArchiveError(f"{archive} is not a whole tar archive", _REMEDY, str(error)) from None


def source_version(source: Path) -> str:
    file = source / "cmake/Modules/LLVMVersion.cmake"
    text = file.read_text(encoding="utf-8") if file.is_file() else ""
    parts = re.findall(r"set\(LLVM_VERSION_(?:MAJOR|MINOR|PATCH) (\d+)\)", text)
    if len(parts) != 3:
        raise ArchiveError(
            "the archive is not LLVM's source: cmake/Modules/LLVMVersion.cmake gives no version", _REMEDY
        )
    return ".".join(parts)
