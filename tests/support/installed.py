"""toyforge as a user installs it: from a wheel, outside any checkout."""

import sys

from support.harness import ROOT, run


def install_wheel(folder):
    """Install into `folder`/venv. The wheel is built from a git URL, so it holds what a clone would."""
    repository = folder / "repository"
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", f"--git-dir={repository}"]
    run(*git, "init", "--bare").check()
    run(*git, f"--work-tree={ROOT}", "add", "--all", cwd=ROOT).check()
    run(*git, f"--work-tree={ROOT}", "commit", "-m", "test").check()
    # As for a classroom: all wheels first, then an install with no index.
    wheels, source = folder / "wheels", f"git+{repository.as_uri()}"
    run(sys.executable, "-m", "pip", "wheel", "-c", _constraints(folder), "--wheel-dir", wheels, source).check()
    run(sys.executable, "-m", "venv", folder / "venv").check()
    run(folder / "venv/bin/pip", "install", "--no-index", "--find-links", wheels, "toyforge").check()


def _constraints(folder):
    pins = [line.rstrip("\\") for line in (ROOT / "requirements/run.txt").read_text().splitlines() if "==" in line]
    (folder / "constraints.txt").write_text("\n".join(pins))
    return folder / "constraints.txt"
