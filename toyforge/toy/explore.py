"""Traces a program through one of Toy's compilers."""

from pathlib import Path

from toyforge.base.workspace import Workspace
from toyforge.project.environment import open_environment
from toyforge.project.explore.trace import PassTrace, require_small, trace_driver
from toyforge.toy.generator.catalog import load_catalog
from toyforge.toy.project import build_chapters
from toyforge.toy.stages import FEATURE_OF_OPT


def explore(workspace: Workspace, file: Path, chapter: int, optimize: bool) -> PassTrace:
    require_small(file)
    catalog = load_catalog(workspace.toy)
    flags = ["-opt"] if optimize and FEATURE_OF_OPT in catalog.features_of(chapter) else []
    with open_environment(workspace, [file]) as environment:
        compiler = build_chapters(environment, [chapter]).compiler(chapter)
        return trace_driver(environment, compiler, file, list(catalog.stages_in(chapter)), flags, first_title="Toy IR")
