"""The Invoke namespace. The tasks themselves are in toyforge/tasks/."""

from toyforge.tasks.program import main, namespace

__all__ = ["namespace"]

if __name__ == "__main__":
    main()
