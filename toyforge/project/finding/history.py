"""What a project's git history, or else its files' times, can tell. Without git, every answer is empty."""

import os
import shutil
import time
from datetime import UTC, datetime
from pathlib import Path

from toyforge.base.files import nearest_existing
from toyforge.process.command import command
from toyforge.process.host import Host

# Since then, LLVM has branched a release from its main line every half year.
_KNOWN_BRANCH = (12, datetime(2021, 1, 27, tzinfo=UTC).timestamp())
_A_DAY = 24 * 3600
_HALF_A_YEAR = 365.25 / 2 * _A_DAY
_SECONDS_TO_UNPACK = 10


def ask_git(folder: Path, *words: str) -> str:
    """Return git's answer, or nothing if it has none. A partial clone is not allowed to fetch."""
    if not shutil.which("git"):
        return ""
    git = command("git", "--no-optional-locks", "-c", "protocol.allow=never", *words, cwd=folder)
    finished = Host(os.environ).capture(git)
    return "" if finished.status else finished.stdout


def head_of(folder: Path) -> str:
    return ask_git(folder, "rev-parse", "HEAD").strip()


def is_edited(file: Path, source: Path) -> bool:
    """Say whether the file differs from its last commit. Without git, say whether it was saved lately."""
    if not file.is_file():
        return False
    if head_of(source):
        return bool(ask_git(file.parent, "--literal-pathspecs", "diff", "--name-only", "HEAD", "--", file.name))
    unpacked = min(each.lstat().st_mtime for each in source.iterdir())
    return file.stat().st_mtime > max(unpacked + _SECONDS_TO_UNPACK, time.time() - _A_DAY)


def written_at(top: Path, path: Path, text: str | None = None) -> float:
    """Return when the file, the folder or the submodule last changed, or when `text` was put there.

    In a shallow clone or a tarball, the true time may be much earlier.
    """
    words = ("log", "-1", "--format=%at", *([f"-S{text}"] if text else []), "--", str(path.relative_to(top)))
    if seconds := ask_git(top, "--literal-pathspecs", *words).strip():
        return float(seconds)
    # A build changes the time of the project's folder.
    return nearest_existing(path / "CMakeLists.txt").stat().st_mtime


def llvm_at(moment: float) -> float:
    """Return where LLVM's main line stood. For example, 19.5 is halfway between the branches of 19 and 20."""
    return _KNOWN_BRANCH[0] + (moment - _KNOWN_BRANCH[1]) / _HALF_A_YEAR
