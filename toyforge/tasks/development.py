"""The task that lints a project or toyforge itself, and the guard of all work that needs toyforge's checkout."""

from pathlib import Path

from invoke.context import Context

from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.locations import IS_INSTALLED, is_checkout
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import project_here


@task(fix="Mend what can be mended.")
def lint(_: Context, fix: bool = False, toolchain: str | None = None, container: bool = False) -> None:
    """Run clang-format and clang-tidy on the project here; in a checkout of toyforge, run its own linters."""
    project = project_here(strict=True, toolchain=toolchain, container=container)
    if not project.is_self_contained:
        from toyforge.project.finding.search import with_fitting_llvm
        from toyforge.project.lint import lint_project

        if findings := with_fitting_llvm(project, lambda chosen: lint_project(chosen, fix)):
            print(*findings, sep="\n", flush=True)
            remedy = "These have no automatic fix." if fix else "`toyforge lint --fix` mends what the tools can."
            raise ToyforgeError(f"{len(findings)} {'finding' if len(findings) == 1 else 'findings'}", remedy)
        return

    root = project.workspace.root
    require_checkout(root, "this folder is no MLIR project, so `lint` would check toyforge itself")
    if toolchain or container:
        raise UsageError("--toolchain and --container are for linting a project", "Leave them out.")
    from toyforge.development import checks

    if failed := checks.lint(root, fix):
        raise ToyforgeError(f"{', '.join(failed)} found problems", "`./inv lint --fix` mends the formatting.")


def require_checkout(root: Path, reason: str) -> None:
    """Call this before importing toyforge.development, which a wheel does not have."""
    if IS_INSTALLED or not is_checkout(root):
        raise UsageError(f"{reason}, and that needs a checkout of toyforge", "Clone toyforge, and use its ./inv.")
