"""toyforge's own tests and linters."""

import os
import shutil
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from toyforge.base import console, machine
from toyforge.base.errors import UsageError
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
_MEMORY_PER_WORKER = 3_000_000_000


def run_tests(root: Path, paths: Sequence[Path], select: str | None, includes_slow: bool, more: Sequence[str]) -> int:
    """A slow test also runs when a path or a pattern names it."""
    _require_installed("pytest")
    options = ["-k", select] if select else []
    if not (includes_slow or paths or select):
        options += ["-m", "not slow"]
    # The tests of one file share their builds, so a file stays with one worker.
    if not (paths and all(map(Path.is_file, paths))):
        options += ["--numprocesses", str(machine.jobs_for(_MEMORY_PER_WORKER)), "--dist", "loadfile"]
    return Host(os.environ).attach(command(sys.executable, "-m", "pytest", *options, *more, "--", *paths, cwd=root))


def lint(root: Path, fix: bool) -> list[str]:
    """Return the linters that complained."""
    _require_installed("ruff")
    installed = Path(sys.executable).parent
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


def _require_installed(module: str) -> None:
    if not find_spec(module):
        raise UsageError(f"{module} is not installed", "Run this task through ./inv, which installs what it needs.")
