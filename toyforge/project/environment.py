"""The build environment that the settings choose, for toyforge's own commands or for the user's shell."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from toyforge.base import console
from toyforge.project import parts
from toyforge.project.model import Project
from toyforge.project.toolchains import host_environment
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.parts import kinds

_FOR_TEST_TOOLS = re.compile(r"\w+SAN_OPTIONS|LLVM_PROFILE_FILE|FILECHECK_OPTS|(LIT|GTEST|CTEST)_\w+")
_SOMETIMES_SET = ("TOY_SHARED_COMPILES", "CCACHE_DISABLE")


@contextmanager
def open_environment(project: Project, inputs: Sequence[Path] = ()) -> Iterator[BuildEnvironment]:
    """Yield the host or a running container. `inputs` are the files outside the workspace that commands will read."""
    if not project.workspace.settings.container:
        yield host_environment(project)
        return
    from toyforge.project.containers import container_environment

    with container_environment(project, inputs) as environment:
        yield environment


def for_users_commands(environment: BuildEnvironment) -> BuildEnvironment:
    """Unlike a build, tests and `exec` get the user's variables. Most would be wrong in the container."""
    in_container = environment.in_container
    users = {name: value for name, value in os.environ.items() if not in_container or _FOR_TEST_TOOLS.fullmatch(name)}
    return replace(environment, environment={**users, **environment.environment})


def for_built_programs(project: Project, environment: BuildEnvironment) -> BuildEnvironment:
    """Add what the programs of the project's variant need, and the user's own options for its sanitizers."""
    users = dict(for_users_commands(environment).environment)
    options = {name: value for name, value in users.items() if name.endswith("SAN_OPTIONS")}
    return environment.with_variables(options | project.variant.run_variables(project.tree(environment), users))


def shell_environment(project: Project) -> dict[str, str | None]:
    """Return the variables for plain CMake; None means unset. Applying them twice does what applying them once does."""
    host = host_environment(project)
    console.say(f"Using {host.toolchain}")
    parts.provide_if_used(project, host, kinds.TOOLS)
    for part in filter(parts.supply_for(project, host).is_pending, (kinds.TOOLS, kinds.CLANGD)):
        console.say(f"For {part.title}, run `toyforge toolchain-install --part {part.name}`")
    variables: dict[str, str | None] = {**dict.fromkeys(_SOMETIMES_SET), **host.environment}
    # Last on PATH, toyforge's own environment hides nothing.
    for name, last in (("PATH", str(Path(sys.executable).parent)), ("CMAKE_PREFIX_PATH", "")):
        entries = [*host.environment[name].split(os.pathsep), *os.environ.get(name, "").split(os.pathsep), last]
        variables[name] = os.pathsep.join(dict.fromkeys(filter(None, entries)))
    return variables
