"""Builds one compiler, and runs one program through it."""

from pathlib import Path

from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.generator.catalog import load_catalog
from toyforge.workflows.build import build_chapters
from toyforge.workflows.site import open_site
from toyforge.workflows.stages import compiler_flags


def require_file(file: str) -> Path:
    if not Path(file).exists() or Path(file).is_dir():
        raise UsageError(f"there is no file {file}")
    return Path(file).resolve()


def run_program(workspace: Workspace, file: str, chapter: int, stage: str | None, optimize: bool) -> int:
    """Return the compiler's exit status."""
    flags = compiler_flags(load_catalog(workspace.toy), chapter, stage, optimize)
    if file != "-":
        require_file(file)
    with open_site(workspace) as site:
        compiler = build_chapters(site, [chapter]).compiler(chapter)
        return site.executor.attach(site.command(compiler, *flags, "-o", "-", "--", file, cwd=Path.cwd()))
