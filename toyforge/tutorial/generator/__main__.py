"""CMake runs `python -m toyforge.tutorial.generator TOY READABLE_FOLDER BUILD_FOLDER [--targets | --readable]`."""

import os
import sys
from pathlib import Path

from toyforge.base import console
from toyforge.tutorial.generator import outline


def generate(toy: Path, readable: Path, folder: Path, part: str = "") -> None:
    """Without a part, write both."""
    if part == "--targets" and outline.is_recorded(toy, folder):
        return
    from toyforge.tutorial.generator.trees import Generator

    if part == "--readable":
        Generator(toy).write_readable(readable, folder)
        return
    sources = outline.of_sources(toy)
    if part == "--targets":
        Generator(toy).write_targets(folder)
    else:
        Generator(toy).write_for_build(readable, folder)
    outline.record(sources, folder)


toy, readable, folder = (Path(os.path.normpath(argument)) for argument in sys.argv[1:4])
with console.exit_on_failure():
    generate(toy, readable, folder, *sys.argv[4:])
