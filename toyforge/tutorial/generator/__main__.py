"""CMake runs `python -m toyforge.tutorial.generator TOY READABLE_FOLDER BUILD_FOLDER --targets|--readable`."""

import os
import sys
from pathlib import Path

from toyforge.base import console
from toyforge.tutorial.generator import outline


def generate(toy: Path, readable: Path, folder: Path, part: str) -> None:
    """Write the readable chapters, or what CMake compiles. An ordinary edit leaves the second as it is."""
    if part == "--targets" and outline.is_recorded(toy, folder):
        return
    from toyforge.tutorial.generator import shared_build
    from toyforge.tutorial.generator.trees import Generator

    if part == "--readable":
        shared_build.write_readable(Generator(toy), readable, folder)
    else:
        sources = outline.of_sources(toy)
        shared_build.write_targets(Generator(toy), folder)
        outline.record(sources, folder)


toy, readable, folder = (Path(os.path.normpath(argument)) for argument in sys.argv[1:4])
with console.exit_on_failure():
    generate(toy, readable, folder, part=sys.argv[4])
