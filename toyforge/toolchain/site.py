"""Where toolchains are made and kept."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from toyforge.base import documents
from toyforge.base.locations import writable_cache
from toyforge.toolchain.catalog import Catalog
from toyforge.toolchain.compiler_cache import CompilerCache


@dataclass(frozen=True)
class Site:
    """All that this layer needs to know of the installation and the machine, whichever toolchain is chosen."""

    data: Path
    """toyforge's llvm/ folder."""
    cache: Path
    conda_mirror: str | None = None
    jobs: int | None = None
    """How many files of LLVM compile at once. By default, that follows the machine."""
    compiler_cache: CompilerCache = field(default_factory=CompilerCache)
    llvm_source: str | None = None
    """An archive, a folder or a mirror with the source that parts are built from."""

    @cached_property
    def catalog(self) -> Catalog:
        return documents.read(self.data / "toolchains.yaml", Catalog)

    @property
    def downloads(self) -> Path:
        return writable_cache(self.cache) / "downloads"

    def is_checkout_at(self, folder: Path) -> bool:
        """Say whether `folder` is the checkout of toyforge that the data is from."""
        return self.data.parent == folder
