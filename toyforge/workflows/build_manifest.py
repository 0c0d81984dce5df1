"""What a build was made from, and what came out."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from toyforge.base import console, documents
from toyforge.base.errors import BuildError
from toyforge.base.files import replacing, sha256_of
from toyforge.base.workspace import PACKAGE, Workspace
from toyforge.generator import outline
from toyforge.toolchain.model import Manifest
from toyforge.workflows.build_trees import is_own_link
from toyforge.workflows.inputs import Inputs
from toyforge.workflows.site import Site

FILE_NAME = "manifest.json"
CONFIGURED_BY = ("CMakePresets.json", "llvm/ClangAndLld.cmake")
"""What CMake reads only when it starts a new cache."""


class BuildManifest(documents.Record, frozen=True):
    toolchain: Manifest
    source_sha256: str
    options: dict[str, bool]
    outputs: dict[str, str]
    """The SHA-256 of each program that the build asked for."""


def record(site: Site, tree: Path, places: Sequence[Path], debug: bool, inputs: Inputs) -> None:
    """Describe a finished build, unless its inputs changed under it. Link to the description from build/."""
    programs = {place.name: _program_at(place, tree) for place in places}
    path = tree / FILE_NAME
    if not inputs.held_still:
        path.unlink(missing_ok=True)
        console.warn("a source changed during the build, so the programs may not have that change; build again")
        return
    source = documents.fingerprint(inputs.hashes)
    last = documents.read_or_none(path, BuildManifest)
    # A no-op hashes no program.
    is_current = (
        last
        and (last.source_sha256, list(last.outputs)) == (source, list(programs))
        and all(program.stat().st_ctime_ns < path.stat().st_mtime_ns for program in programs.values())
    )
    if not is_current:
        options = {"debug": debug, "shared_compiles": "TOY_SHARED_COMPILES" in site.environment}
        outputs = {name: sha256_of(program) for name, program in programs.items()}
        documents.write_json(path, BuildManifest(site.toolchain.manifest, source, options, outputs))
        path.touch()
    link = site.workspace.build / FILE_NAME
    if is_own_link(link, FILE_NAME) or not os.path.lexists(link):
        with replacing(link) as draft:
            draft.symlink_to(path.relative_to(link.parent))
    else:
        console.warn(f"{link} is not toyforge's link, so it is left as it is; this build's manifest is {path}")


def record_build(site: Site, tree: Path, places: Sequence[Path], debug: bool, did_work: bool) -> None:
    """Describe a build that has just been made by other means, from the sources as they are now."""
    hashes = {name: sha256_of(path) for name, path in input_files(site.workspace).items()}
    record(site, tree, places, debug, Inputs(hashes, have_changed=did_work))


def input_files(workspace: Workspace) -> dict[str, Path]:
    """Return all that the programs are made from, by names that are the same on every machine."""
    project = workspace.project
    in_toy = (path for path in workspace.toy.rglob("*") if outline.is_source(path))
    own = (project / name for name in ("CMakeLists.txt", *CONFIGURED_BY, f"toy/{outline.CATALOG_NAME}"))
    generator = {str(path.relative_to(PACKAGE.parent)): path for path in outline.generator_files()}
    return {quote(bytes(path.relative_to(project))): path for path in (*own, *in_toy)} | generator


def _program_at(place: Path, tree: Path) -> Path:
    program = tree / "bin" / place.readlink().name if place.is_symlink() else None
    if not (program and is_own_link(place, f"bin/{program.name}")):
        raise BuildError(f"{place} is not toyforge's link, so it is left as it is", "Move it, and build again.")
    return program
