"""CMake's detection of a toolchain's compilers, which is done once for all projects. llvm/detection/ has its code."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from toyforge.base import documents
from toyforge.base.files import replacing, sha256_of
from toyforge.base.machine import HOST
from toyforge.project.workspace import Workspace
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.overlay import IMAGE_OVERLAY

_VARIABLE = "TOY_DETECTION"
# A user may switch between a few values of PATH.
_EARLIER_RESULTS_KEPT = 8


def defaults_file(workspace: Workspace) -> Path:
    return workspace.llvm / "ProjectDefaults.cmake"


def ensure_detection(workspace: Workspace, environment: BuildEnvironment) -> dict[str, str]:
    """Detect the compilers unless that is done, and return the variables that lead CMake to the results."""
    # The compiler of an external toolchain may change, and the image's overlay cannot be written.
    is_fixed = environment.toolchain.manifest.kind != "external" and environment.overlay != IMAGE_OVERLAY
    if not (is_fixed and workspace.settings.precompile):
        return {}
    source, defaults = workspace.llvm / "detection", defaults_file(workspace)
    # CMake also looks for programs in the system's folders, and notes those of them that the compiler searches.
    folders = (*os.get_exec_path(environment.environment), *HOST.system_include_folders, *HOST.system_library_folders)
    times = {
        str(folder): folder.stat().st_mtime_ns
        for folder in map(Path, folders)
        if folder.is_absolute() and folder.is_dir()
    }
    key = documents.fingerprint([times, *map(sha256_of, (defaults, *sorted(source.iterdir())))])
    results = environment.overlay / "detection" / key[:12]
    variables = {_VARIABLE: str(results)}
    if not results.exists():
        # Without results, CMake does its own detection and reports any fault.
        with suppress(OSError), replacing(results) as draft:
            for old in sorted(results.parent.glob("[!.]*"), key=os.path.getmtime)[:-_EARLIER_RESULTS_KEPT]:
                shutil.rmtree(old)
            options = ("-S", source, "-B", draft.with_name("tree"), "-G", "Ninja", "-C", defaults, f"-DOUTPUT={draft}")
            if environment.executor.capture(environment.with_variables(variables).command("cmake", *options)).status:
                raise ChildProcessError
    return variables
