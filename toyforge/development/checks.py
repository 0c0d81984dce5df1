"""toyforge's own tests and linters."""

import os
import shutil
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.workspace import Workspace
from toyforge.process.command import command
from toyforge.process.host import Host

_SHELL_SCRIPTS = (
    "inv",
    ".ci/*",
    "docker/*.sh",
    "llvm/**/*.sh",
    "tests/fuzz/run",
    "toyforge/**/*.bash",
    "toyforge/**/*.sh",
)
_C_FOLDERS = ("toy", "llvm", "tests")


def run_tests(workspace: Workspace, paths: list[str], select: str | None, more: Sequence[str] = ()) -> int:
    _require_checkout(workspace, "pytest")
    options = ["-k", select, *more] if select else more
    pytest = command(sys.executable, "-m", "pytest", *options, "--", *paths, cwd=workspace.root)
    return Host(os.environ).attach(pytest)


def lint(workspace: Workspace, fix: bool) -> list[str]:
    """Return the linters that complained."""
    _require_checkout(workspace, "ruff")
    root, installed = workspace.root, Path(sys.executable).parent
    c_files = sorted(
        path for name in _C_FOLDERS for path in (root / name).rglob("*") if path.suffix in (".c", ".cpp", ".h")
    )
    # Two of these are Python scripts, whose #! line is wrong once the checkout has been moved.
    linters = {
        "ruff check": command(installed / "ruff", "check", *(["--fix"] if fix else [])),
        "ruff format": command(installed / "ruff", "format", *([] if fix else ["--diff"])),
        "mypy": command(sys.executable, installed / "mypy", "--strict"),
        "clang-format": command(
            sys.executable, installed / "clang-format", *(["-i"] if fix else ["--dry-run", "--Werror"]), *c_files
        ),
        "hadolint": command(installed / "hadolint", "Dockerfile"),
    }
    if shutil.which("shellcheck") or os.environ.get("CI"):
        linters["shellcheck"] = command("shellcheck", *(path for each in _SHELL_SCRIPTS for path in root.glob(each)))
    else:
        console.warn("shellcheck is not installed, so the shell scripts are not checked")
    failed = []
    for name, linter in linters.items():
        console.say(name, "bold")
        if Host(os.environ).attach(command(*linter.argv, cwd=root)):
            failed.append(name)
    return failed


def _require_checkout(workspace: Workspace, module: str) -> None:
    if not (workspace.root / "tests").is_dir() or workspace.root != workspace.data:
        remedy = "Run it in a checkout of toyforge; `test` also runs in a CMake project that calls find_package(MLIR)."
        raise UsageError("this folder is neither an MLIR project nor toyforge itself", remedy)
    if not find_spec(module):
        raise UsageError(f"{module} is not installed", "Run this task through ./inv, which installs what it needs.")
