"""The Invoke namespace. The tasks themselves are in toyforge/tasks/."""

import sys

# Many images set PYTHONDONTWRITEBYTECODE. Under it, every start would compile toyforge and its packages again.
sys.dont_write_bytecode = False

from toyforge.tasks.program import main, namespace  # noqa: E402

__all__ = ["namespace"]

if __name__ == "__main__":
    main()
