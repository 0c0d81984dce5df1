"""Hands a workspace's settings to the container layer."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from toyforge.base.workspace import Workspace
from toyforge.container import launch
from toyforge.toolchain.environment import BuildEnvironment


def container_environment(workspace: Workspace, inputs: Sequence[Path]) -> AbstractContextManager[BuildEnvironment]:
    """`inputs` are the files outside the workspace that commands will read."""
    workspace.require_buildable()
    return launch.container_environment(workspace, inputs)
