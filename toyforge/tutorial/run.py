"""Builds one compiler, and runs one program through it."""

from collections.abc import Sequence
from pathlib import Path

from toyforge.base.workspace import Workspace
from toyforge.project.driver import compiler_argv, input_file, mounts_for, say_how_to_debug
from toyforge.project.environment import open_environment
from toyforge.project.variant import Variant
from toyforge.tutorial.examples.cases import examples_folder
from toyforge.tutorial.generator.catalog import load_catalog
from toyforge.tutorial.project import Toy, build_chapters
from toyforge.tutorial.stages import compiler_flags


def run_program(
    workspace: Workspace,
    file: str,
    chapter: int,
    stage: str | None,
    optimize: bool,
    more_flags: Sequence[str] = (),
    debug: bool = False,
) -> int:
    """Return the compiler's exit status."""
    flags = [*compiler_flags(load_catalog(workspace.toy), chapter, stage, optimize), *more_flags]
    with open_environment(workspace, mounts_for(file)) as environment:
        file, folder = input_file(file, environment.mounted_root)
        argv = compiler_argv(
            build_chapters(Toy(workspace, variant=Variant(debug)), environment, [chapter]).compiler(chapter),
            flags,
            file,
        )
        if debug:
            say_how_to_debug(argv)
        return environment.executor.attach(environment.command(*argv, cwd=folder))


def watched_files(workspace: Workspace, file: Path | None) -> list[Path]:
    """Return what the result depends on: that of running `file`, or without one that of the examples."""
    paths = examples_folder(workspace).rglob("[!.]*")
    examples = (path for path in paths if path.suffix.lower() in (".toy", ".check", ".txt"))
    return [*Toy(workspace).input_files().values(), *([file] if file else examples)]
