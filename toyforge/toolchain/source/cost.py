"""What a source build costs. docs/toolchains.md and docs/pins.md say how the figures were measured."""

import math
import re
from collections.abc import Collection

WHOLE_SDK_SECONDS = 3.7 * 3600
TOYS_PART_SECONDS = 2.0 * 3600

_SECONDS_FOR_THE_ESSENTIALS = 500
_SECONDS_TO_CONFIGURE_AND_INSTALL = 20
_SECONDS_PER_FILE = 3.3
_FILES_PER_LIBRARY = 20
_MOST_FILES_OF_LIBRARIES = 250
# How many more files each of these brings along in LLVM 21. Each has nearly all that those below it have.
_LARGE_PARTS = {
    r"mlir-(opt|translate|(cpu-)?runner|lsp-server|reduce|query)|MLIR_(DIALECT|CONVERSION|ALL|UPSTREAM_CAPI)_LIBS"
    r"|MLIR\w*Register(All\w+|Everything)": 2200,
    r"MLIR(ExecutionEngine|JitRunner|GPUTransforms)|opt|llc|lli|LLVM(All\w*|_AVAILABLE_LIBS)": 1650,
    r"LLVM(Passes|Native|X86|Engine|\w*CodeGen|\w*JIT)": 1250,
    r"MLIR(TargetLLVM\w*|\w*Translation\w*|_TRANSLATION_LIBS)": 950,
    r"MLIR\w*LLVM\w*|LLVM(Analysis|TransformUtils|BitWriter|ipo|ScalarOpts)": 650,
    r"MLIRLinalgTransforms": 300,
    r"LLVM(Core|IRReader)": 120,
}


def cpu_seconds_to_add(files: int) -> float:
    return _SECONDS_TO_CONFIGURE_AND_INSTALL + files * _SECONDS_PER_FILE


def cpu_seconds_from_nothing(needs: Collection[str]) -> float:
    """The commit's own graph is not known before it is configured, so the number of files is guessed from the names."""
    large = (files for part, files in _LARGE_PARTS.items() if any(re.fullmatch(part, each, re.I) for each in needs))
    small = _FILES_PER_LIBRARY * sum(each.startswith("MLIR") for each in needs)
    more_files = max(large, default=0) + min(small, _MOST_FILES_OF_LIBRARIES)
    return _SECONDS_FOR_THE_ESSENTIALS + more_files * _SECONDS_PER_FILE


def cpu_time(seconds: float) -> str:
    if seconds >= 360:
        return f"{round(seconds / 3600, 1):g} CPU hours"
    return "1 CPU minute" if seconds <= 60 else f"{math.ceil(seconds / 60)} CPU minutes"
