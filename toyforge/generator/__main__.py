"""What CMake runs: `python -m toyforge.generator TOY READABLE_FOLDER BUILD_FOLDER`."""

import os
import sys
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, from_os_error
from toyforge.generator.trees import Generator

toy, readable, folder = (Path(os.path.normpath(argument)) for argument in sys.argv[1:])
try:
    Generator(toy).write_for_build(readable, folder)
except (ToyforgeError, OSError) as error:
    console.report(from_os_error(error) if isinstance(error, OSError) else error)
    sys.exit(1)
except KeyboardInterrupt:
    sys.exit(130)
