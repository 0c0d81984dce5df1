"""What toyforge tells the launcher about a build, and what the launcher reports about each compile."""

from toyforge.base import documents

BUILD_VARIABLE = "TOY_COMPILE"
LOCATION_FILE = ".toyforge/location.txt"
"""In the build tree, whose path it holds."""
MALLOC_FOR_LLVM = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.tcache_count=1000"
"""Clang and lld allocate many small blocks. They run faster if malloc grows in large steps, and keeps freed blocks."""
REPORT_SUFFIX = ".report.json"
TRACE_SUFFIX = ".trace.json"


class Build(documents.Record, frozen=True):
    root: str
    tree: str
    toolchain: str
    toolchain_identity: str | None
    """None for a toolchain that toyforge did not make, whose files may change."""
    overlay: str
    cache: str
    """The folder of the precompiled headers."""
    cache_bytes: int
    precompiles: bool = False
    asks_ccache: bool = False
    shares: bool = False
    """Whether other clones may get the objects from ccache."""
    distcc: str | None = None
    profile: str | None = None
    """The folder for reports and clang's time traces, if they are wanted."""


class Report(documents.Record, frozen=True):
    source: str
    output: str
    seconds: float
    """CPU time, as are the others. It includes the launcher's own, and excludes `making`."""
    making: float
    """The time spent on new precompiled headers."""
    saved: float | None
    """An estimate of what its precompiled header saved, if it had one."""
