"""The few files of LLVM's source that parts are built from, and how to tell that they are a release's own."""

import shutil
from pathlib import Path, PurePosixPath

from toyforge.base import documents
from toyforge.base.files import sha256_of
from toyforge.toolchain.catalog import Catalog, ReleaseSource
from toyforge.toolchain.model import Manifest

# After a change to either of these, each `files` in llvm/toolchains.yaml has to be computed again.
_FOLDERS = (
    "llvm/lib/Testing",
    "mlir/lib/Bindings/Python",
    "mlir/lib/ExecutionEngine",
    "mlir/python",
    "third-party/unittest",
)
_SUFFIXES = (".cc", ".cpp", ".h", ".py", ".pyi", ".td", ".txt", ".typed")

_IN_A_TOOLCHAIN = "share/toyforge-source"


def is_used(name: str) -> bool:
    """`name` is relative to llvm-project. A hidden file is one that an archiver or an editor has added."""
    path = PurePosixPath(name)
    return path.suffix in _SUFFIXES and not path.name.startswith(".") and any(map(path.is_relative_to, _FOLDERS))


def copy_used(source: Path, target: Path) -> None:
    for name in _used_in(source):
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / name, target / name)


def digest_of(source: Path) -> str:
    """Hash the names and the contents of the files, which are the same however they were packed."""
    return documents.fingerprint({name: sha256_of(source / name) for name in _used_in(source)})


def keep(source: Path, prefix: Path) -> None:
    """Put the files into a toolchain that is being built from them, so that its parts have its commit and patches."""
    copy_used(source, prefix / _IN_A_TOOLCHAIN)


def kept_in(prefix: Path) -> Path | None:
    return prefix / _IN_A_TOOLCHAIN if (prefix / _IN_A_TOOLCHAIN).is_dir() else None


def releases_for(manifest: Manifest, catalog: Catalog) -> dict[str, ReleaseSource]:
    """Return the sources that fit, by version: its own first, then the newest. A major keeps its API throughout."""
    if "commit" in manifest.inputs or not manifest.version.replace(".", "").isdigit():
        return {}
    major = manifest.version.partition(".")[0]
    versions = [version for version in reversed(catalog.release_sources) if version.partition(".")[0] == major]
    return {version: catalog.release_sources[version] for version in sorted(versions, key=manifest.version.__ne__)}


def _used_in(source: Path) -> list[str]:
    files = (path for folder in _FOLDERS for path in (source / folder).rglob("*") if path.is_file())
    return [name for name in (str(path.relative_to(source)) for path in files) if is_used(name)]
