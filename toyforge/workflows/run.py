"""Builds one compiler, and runs one program through it."""

from collections.abc import Sequence
from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.generator.catalog import load_catalog
from toyforge.workflows.build import build_chapters
from toyforge.workflows.site import open_site
from toyforge.workflows.stages import compiler_argv, compiler_flags


def require_file(file: str) -> Path:
    if not Path(file).is_file():
        raise UsageError(f"there is no file {file}", "To read from a pipe, give - as the file.")
    return Path(file).resolve()


def run_program(
    workspace: Workspace, file: str, chapter: int, stage: str | None, optimize: bool, more_flags: Sequence[str] = ()
) -> int:
    """Return the compiler's exit status."""
    flags = [*compiler_flags(load_catalog(workspace.toy), chapter, stage, optimize), *more_flags]
    inputs = [] if file == "-" else [require_file(file)]
    # The name as typed is the one that the user expects in messages, but a container may not see the way to it.
    here = Path.cwd()
    if workspace.settings.container and not (here.is_relative_to(workspace.root) and inputs == [here / file]):
        here, file = workspace.root, str(inputs[0]) if inputs else file
    with open_site(workspace, inputs) as site:
        compiler = build_chapters(site, [chapter]).compiler(chapter)
        return site.executor.attach(site.command(*compiler_argv(compiler, flags, file), cwd=here))
