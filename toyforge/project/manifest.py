"""What a build was made from, and what came out."""

from collections.abc import Mapping
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import sha256_of
from toyforge.project.inputs import Inputs
from toyforge.project.trees import link_from_build
from toyforge.project.variant import Variant
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Manifest

FILE_NAME = "manifest.json"


class BuildManifest(documents.Record, frozen=True):
    toolchain: Manifest
    source_sha256: str
    options: dict[str, bool]
    outputs: dict[str, str]
    """The SHA-256 of each program and library that the build asked for."""


def record(
    environment: BuildEnvironment, tree: Path, variant: Variant, inputs: Inputs, outputs: Mapping[str, Path]
) -> None:
    """Describe a finished build, unless its inputs changed under it. Link to the description from build/."""
    path = tree / FILE_NAME
    if inputs.moved:
        path.unlink(missing_ok=True)
        return
    last = documents.read_or_none(path, BuildManifest)

    def hash_of(name: str) -> str:
        is_known = last and name in last.outputs and outputs[name].stat().st_ctime_ns < path.stat().st_mtime_ns
        return last.outputs[name] if last and is_known else sha256_of(outputs[name])

    options = {"debug": variant.debug, "shared_compiles": "TOY_SHARED_COMPILES" in environment.environment}
    options |= dict.fromkeys([*variant.sanitizers, *["coverage"] * variant.coverage], True)
    source, hashes = documents.fingerprint(inputs.hashes), {name: hash_of(name) for name in outputs}
    documents.write_json(path, BuildManifest(environment.toolchain.manifest, source, options, hashes))
    path.touch()
    link_from_build(tree, FILE_NAME)
