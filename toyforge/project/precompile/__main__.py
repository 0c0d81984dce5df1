"""Started by the overlay's `toyforge-compile`, with a compiler's command line as its arguments."""

import os
import sys

import msgspec

from toyforge.project.precompile.launcher import launch
from toyforge.project.precompile.records import BUILD_VARIABLE, Build

sys.exit(launch(msgspec.json.decode(os.environ[BUILD_VARIABLE], type=Build), sys.argv[1:]))
