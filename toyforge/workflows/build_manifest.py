"""What a build was made from, and what came out."""

from collections.abc import Sequence
from pathlib import Path

from toyforge.base import documents
from toyforge.base.errors import BuildError
from toyforge.base.files import replacing, sha256_of
from toyforge.toolchain.model import Manifest
from toyforge.workflows.site import Site

FILE_NAME = "manifest.json"
_SOURCES = ("CMakeLists.txt", "CMakePresets.json", "llvm/ClangAndLld.cmake", "toy/**/[!.]*")


class BuildManifest(documents.Record, frozen=True):
    toolchain: Manifest
    source_sha256: str
    options: dict[str, bool]
    outputs: dict[str, str]
    """The SHA-256 of each program that the build asked for."""


def record_build(site: Site, tree: Path, places: Sequence[Path], debug: bool, did_work: bool) -> None:
    """Write the tree's manifest, and link to it from build/. A no-op hashes nothing."""
    path = tree / FILE_NAME
    for place in places:
        if not place.is_symlink():
            raise BuildError(f"{place} is not toyforge's link, so it is left as it is", "Move it, and build again.")
    binaries = {place.name: tree / "bin" / place.readlink().name for place in places}
    is_current = (
        not did_work
        and path.exists()
        and all(program.stat().st_mtime_ns <= path.stat().st_mtime_ns for program in binaries.values())
        and list(documents.read(path, BuildManifest).outputs) == list(binaries)
    )
    if not is_current:
        project = site.workspace.project
        files = (each for pattern in _SOURCES for each in project.glob(pattern) if each.is_file())
        source = documents.fingerprint({str(each.relative_to(project)): sha256_of(each) for each in files})
        options = {"debug": debug, "shared_compiles": "TOY_SHARED_COMPILES" in site.environment}
        outputs = {name: sha256_of(program) for name, program in binaries.items()}
        documents.write_json(path, BuildManifest(site.toolchain.manifest, source, options, outputs))
        path.touch()
    link = site.workspace.build / FILE_NAME
    if link.is_symlink() or not link.exists():
        with replacing(link) as draft:
            draft.symlink_to(path.relative_to(link.parent))
