"""Started by the overlay's `toyforge-compile`, with a compiler's command line as its arguments."""

import atexit
import gc
import os
import sys

import msgspec

from toyforge.precompile import ccache
from toyforge.precompile.compiler import Compile
from toyforge.precompile.records import BUILD_VARIABLE, Build


def main(build: Build, argv: list[str]) -> int:
    # The compiles of a sub-build start elsewhere, and are not this build's.
    if not (os.path.samefile(".", build.tree) and (call := Compile.parse(argv))):
        os.execvp(argv[0], argv)
    outcome = ccache.compile_through_ccache(build, call)
    sys.stdout.buffer.write(outcome.stdout)
    sys.stderr.buffer.write(outcome.stderr)
    return outcome.status


# The process is short, and makes no garbage worth looking for, as it runs or when it ends.
gc.disable()
atexit.register(gc.freeze)
sys.exit(main(msgspec.json.decode(os.environ[BUILD_VARIABLE], type=Build), sys.argv[1:]))
