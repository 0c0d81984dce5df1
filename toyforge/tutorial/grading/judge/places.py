"""Where things are in a test's sandbox."""

from pathlib import Path

JUDGE = Path("/judge")
"""Closed to the guest. It holds the whole tests, the judge's scratch files and this package."""
STAGE = Path("/grading")
FILES = STAGE / "files"
"""A link to JUDGE, or to the guest's copies while the guest runs. So a path in a command is right for both."""
TESTS = FILES / "tests"
SCRATCH = FILES / "scratch"
PROGRAMS = Path("/programs")
TOOLCHAIN = Path("/opt/llvm-mlir")


def show_at_files(folder: Path) -> None:
    FILES.unlink(missing_ok=True)
    FILES.symlink_to(folder)
