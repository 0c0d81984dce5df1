"""The variables with which plain CMake builds as toyforge does."""

import os
import sys
from pathlib import Path

from toyforge.base import console
from toyforge.base.workspace import Workspace
from toyforge.workflows.site import host_site

_SOMETIMES_SET = ("TOY_SHARED_COMPILES", "CCACHE_DISABLE")


def shell_environment(workspace: Workspace) -> dict[str, str | None]:
    """None means unset. Evaluating the result twice does what evaluating it once does."""
    site = host_site(workspace)
    console.say(f"Using {site.toolchain}")
    variables: dict[str, str | None] = {**dict.fromkeys(_SOMETIMES_SET), **site.environment}
    # Last on PATH, toyforge's own environment supplies lit, and hides nothing.
    for name, last in (("PATH", str(Path(sys.executable).parent)), ("CMAKE_PREFIX_PATH", "")):
        entries = [*site.environment[name].split(os.pathsep), *os.environ.get(name, "").split(os.pathsep), last]
        variables[name] = os.pathsep.join(dict.fromkeys(filter(None, entries)))
    return variables
