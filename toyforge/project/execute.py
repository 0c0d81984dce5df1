"""Runs the user's own command, with the toolchain and the project's programs at hand."""

import os
from collections.abc import Sequence
from pathlib import Path

from toyforge.project.build import build
from toyforge.project.environment import for_users_commands, open_environment
from toyforge.project.model import Project

# Only a shell knows the container's own PATH.
_WITH_MORE_PATH = ("/bin/sh", "-c", 'PATH="$1$PATH" && shift && exec "$@"', "toyforge")


def execute(project: Project, argv: Sequence[str], targets: Sequence[str] | None) -> int:
    """Build `targets`, unless that is None, and return the command's exit status."""
    workspace = project.workspace
    here = Path.cwd()
    with open_environment(workspace, [here]) as opened:
        environment = opened.with_variables({} if targets is None else build(project, opened, targets).variables)
        tree = project.tree(environment)
        folders = dict.fromkeys(f"{program.parent}{os.pathsep}" for program in project.programs(tree).values())
        lit = ("env", f"TOY_LIT_SOURCE={project.source}", f"TOY_LIT_TREE={tree}")
        users = for_users_commands(environment)
        return users.executor.attach(users.command(*lit, *_WITH_MORE_PATH, "".join(folders), *argv, cwd=here))
