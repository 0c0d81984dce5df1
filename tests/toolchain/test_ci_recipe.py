"""The workflow that the docs offer for GitHub Actions."""

import re

import pytest
from support.harness import ROOT, run

from toyforge.project.toolchains import site_of
from toyforge.tasks.program import namespace
from toyforge.tasks.projects import open_toy
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.conda import client, solver
from toyforge.toolchain.conda.packages import PackageSet
from toyforge.toolchain.model import host_platform
from toyforge.toolchain.store import Store

WORKFLOW = re.search(r"(?s)## GitHub Actions.*?```yaml\n(.*?)```", (ROOT / "docs/pins.md").read_text())[1]


@pytest.mark.slow
def test_it_passes_actionlint(tmp_path):
    site = site_of(open_toy().workspace)
    nothing = PackageSet("conda-forge", host_platform(), (), ())
    lock = solver.solve_on_top(site, nothing, ("actionlint",))
    client.install(site, lock, tmp_path / "tools", tmp_path / "scratch")
    actionlint = tmp_path / "tools/bin/actionlint"
    run(actionlint, "-", stdin=WORKFLOW, cwd=tmp_path).check()
    assert "hashFile" in run(actionlint, "-", stdin=WORKFLOW.replace("hashFiles", "hashFile"), cwd=tmp_path).stdout


def test_it_names_real_tasks_and_folders():
    site = site_of(open_toy().workspace)
    assert set(re.findall(r"run: toyforge ([\w-]+)", WORKFLOW)) <= set(namespace.task_names)
    kept = re.findall(r"path: ~/.cache/toyforge/(.*)", WORKFLOW)
    assert kept == [Store(site).folder.name, ccache_folder(site.cache).name]
