"""Where toyforge's own code and data are: in a checkout, or in an installed wheel."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
IS_INSTALLED = (PACKAGE / "data").is_dir()
DATA = PACKAGE / "data" if IS_INSTALLED else PACKAGE.parent
"""Holds CMakeLists.txt, toy/, llvm/ and examples/. A wheel's copy is read-only."""


def is_checkout(folder: Path) -> bool:
    return (folder / "llvm" / "toolchains.yaml").is_file()
