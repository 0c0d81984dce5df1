"""The workflow that the docs offer for GitHub Actions."""

import re

from support.harness import ROOT, run

from toyforge.base.workspace import open_workspace
from toyforge.tasks.program import namespace
from toyforge.toolchain import conda, solving
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.lockfile import Lock
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.pins import load_pins
from toyforge.toolchain.store import Store

WORKFLOW = re.search(r"(?s)## GitHub Actions.*?```yaml\n(.*?)```", (ROOT / "docs/pins.md").read_text())[1]


def test_it_passes_actionlint(tmp_path):
    workspace = open_workspace()
    nothing = Lock("conda-forge", host_platform(), (), ())
    lock = solving.solve_on_top(workspace, load_pins(workspace).conda, nothing, ("actionlint",))
    conda.install(lock, tmp_path / "tools", tmp_path / "scratch", workspace.settings.conda_mirror)
    actionlint = tmp_path / "tools/bin/actionlint"
    run(actionlint, "-", stdin=WORKFLOW, cwd=tmp_path).check()
    assert "hashFile" in run(actionlint, "-", stdin=WORKFLOW.replace("hashFiles", "hashFile"), cwd=tmp_path).stdout


def test_it_names_real_tasks_and_folders():
    workspace = open_workspace()
    assert set(re.findall(r"run: toyforge ([\w-]+)", WORKFLOW)) <= set(namespace.task_names)
    kept = re.findall(r"path: ~/.cache/toyforge/(.*)", WORKFLOW)
    assert kept == [Store(workspace).folder.name, ccache_folder(workspace.cache).name]
