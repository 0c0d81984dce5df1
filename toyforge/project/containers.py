"""Hands a workspace's settings to the container layer."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from toyforge.container import launch
from toyforge.project.model import Project
from toyforge.project.toolchains import folders_of, resolver_for
from toyforge.toolchain.environment import BuildEnvironment


def container_environment(project: Project, inputs: Sequence[Path]) -> AbstractContextManager[BuildEnvironment]:
    """`inputs` are the files outside the workspace that commands will read."""
    workspace = project.workspace
    workspace.require_buildable()
    return launch.container_environment(workspace, resolver_for(workspace), folders_of(project), inputs)
