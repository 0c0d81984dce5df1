"""The task that lints toyforge itself, and the guard of all work that needs its checkout."""

from pathlib import Path

from invoke.context import Context

from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.locations import IS_INSTALLED, is_checkout
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import open_toy


@task(fix="Mend what can be mended.")
def lint(_: Context, fix: bool = False) -> None:
    """Run ruff, mypy, clang-format, hadolint and shellcheck."""
    root = open_toy().workspace.root
    require_checkout(root, "lint checks toyforge itself")
    from toyforge.development import checks

    if failed := checks.lint(root, fix):
        raise ToyforgeError(f"{', '.join(failed)} found problems", "`./inv lint --fix` mends the formatting.")


def require_checkout(root: Path, reason: str) -> None:
    """Call this before importing toyforge.development, which a wheel does not have."""
    if IS_INSTALLED or not is_checkout(root):
        raise UsageError(f"{reason}, and that needs a checkout of toyforge", "Clone toyforge, and use its ./inv.")
