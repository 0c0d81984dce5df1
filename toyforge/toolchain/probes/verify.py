"""Runs probes, and turns what they raise into results."""

import tempfile
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toyforge.base import console
from toyforge.base.errors import ToolchainError
from toyforge.base.file_locks import temporary_folder
from toyforge.base.paths import require_buildable
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import Toolchain, require_usable_prefix
from toyforge.toolchain.pins import load_pins
from toyforge.toolchain.probes.checks import PROBES
from toyforge.toolchain.probes.scratch_project import Absent, CannotRun, Failed, ScratchProject


@dataclass(frozen=True)
class ProbeResult:
    probe: str
    status: Literal["pass", "absent", "fail", "cannot run"]
    detail: str

    @property
    def is_acceptable(self) -> bool:
        return self.status in ("pass", "absent")


def run_probes(workspace: Workspace, toolchain: Toolchain, names: Collection[str] = PROBES) -> list[ProbeResult]:
    results: list[ProbeResult] = []
    temporary = Path(tempfile.gettempdir())
    require_buildable(temporary, "the temporary folder", "Point TMPDIR at another.")
    require_buildable(workspace.llvm, "the folder", "Move or rename it.")
    require_usable_prefix(toolchain.prefix)
    with temporary_folder(temporary, "toyforge-probes-") as folder, console.progress("Probing") as meter:
        bench = ScratchProject(toolchain, workspace.llvm, folder)
        for name in names:
            meter.update(len(results), len(names), name)
            results.append(_run(name, bench))
    return results


def require_basics(workspace: Workspace, toolchain: Toolchain) -> None:
    for result in run_probes(workspace, toolchain, load_pins(workspace).basic_probes):
        if result.status != "pass":
            raise ToolchainError(
                f"{toolchain} did not pass the {result.probe} probe, so it was not installed",
                "`toyforge doctor` checks the platform.",
                result.detail,
            )


def _run(name: str, bench: ScratchProject) -> ProbeResult:
    try:
        return ProbeResult(name, "pass", PROBES[name](bench))
    except Absent as reason:
        return ProbeResult(name, "absent", str(reason))
    except Failed as reason:
        return ProbeResult(name, "fail", str(reason))
    except (CannotRun, OSError) as reason:
        return ProbeResult(name, "cannot run", str(reason))
