"""Resolves a submodule's relative URL, such as ../llvm-project.git, as git does."""

import os
from pathlib import Path

from toyforge.base import addresses
from toyforge.base.errors import UsageError
from toyforge.process.command import command
from toyforge.process.host import Host


def resolved(root: Path, url: str) -> str:
    """Such a URL starts from the remote of the current branch, or else from `origin`, or else from the folder."""
    if not url.startswith(("./", "../")):
        return url
    branch = _ask_git(root, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    remote = (branch and _ask_git(root, "config", "--get", f"branch.{branch}.remote")) or "origin"
    base = _ask_git(root, "config", "--get", f"remote.{remote}.url") or str(root)
    base = addresses.repository(base, f"the URL of the remote {remote}", root)
    if not (addresses.is_url(base) or addresses.is_for_ssh(base)):
        return os.path.normpath(root / base / url)
    base, separator = base.removesuffix("/"), "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            base, separator = _one_up(base)
    return f"{base}{separator}{url}".removesuffix("/")


def _one_up(base: str) -> tuple[str, str]:
    """Return the address less its last name, and what stood before that name."""
    above, separator, _ = base.rpartition("/" if "/" in base else ":")
    if not separator:
        remedy = "Name the repository and the commit, with --repository and --commit."
        raise UsageError("the URL of the LLVM submodule leads above the project's remote", remedy)
    return above, separator


def _ask_git(root: Path, *words: str) -> str:
    return Host(os.environ).capture(command("git", *words, cwd=root)).stdout.removesuffix("\n")
