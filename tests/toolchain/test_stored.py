"""What earlier releases offered, and samples of their formats. Add to tests/stored/, and never change a file there."""

import json
import shutil

import msgspec
import pytest
import yaml
from support.harness import ROOT, run, toyforge
from support.tiny_channel import LOCK

from toyforge.base import documents, settings
from toyforge.base.machine import HOST
from toyforge.tasks.program import namespace
from toyforge.toolchain.conda.packages import PackageSet

STORED = ROOT / "tests/stored"


def test_every_task_and_flag_is_still_there():
    flags = {context.name: set(context.flag_names()) for context in namespace.to_contexts()}
    for task, *offered in map(str.split, (STORED / "tasks.txt").read_text().splitlines()):
        assert set(offered) <= flags[task]


def test_settings():
    stored = yaml.safe_load((STORED / "settings.1.yaml").read_text())
    loaded = msgspec.to_builtins(settings.load(STORED / "settings.1.yaml", {}, {}))
    assert stored.items() - loaded.items() == {("format", 1)}


def test_a_lock():
    lock = documents.read(STORED / "lock.1.json", PackageSet)
    assert [package.file.split("-")[0] for package in lock.packages] == ["mlir", "ninja"]


def test_a_projects_lock_gives_the_identity_that_was_published(tmp_path):
    run("tar", "-xf", STORED / "pinned.1.tar.gz", "--no-same-owner", "-C", tmp_path).check()
    lock = json.loads((tmp_path / "toyforge.lock").read_text())
    if not (entry := lock["platforms"].get(HOST.conda_name)):
        pytest.skip("the sample has no entry for this platform")
    plan = toyforge("llvm-build", "--dry-run", cwd=tmp_path).check().stdout
    assert f"/pinned-{entry['published']['identity'][:12]}\n" in plan


def test_an_installed_and_an_exported_toolchain(checkout):
    installed = checkout.use_empty_cache() / "toolchains/prebuilt-92c4c237ad81"
    installed.mkdir(parents=True)
    shutil.copy(STORED / "manifest.1.json", installed / "toyforge-toolchain.json")
    # The export holds a manifest and one script, and no LLVM to probe.
    checkout.edit("llvm/toolchains.yaml", "[SDK, options]", "[]")
    prefix = checkout("toolchain-import", STORED / "export.1.tar.zst").check().stdout.strip()
    assert run(f"{prefix}/bin/hello").stdout == "hello\n"

    listings = json.loads(checkout("toolchain-list", "--json").check().stdout)
    found = {each["id"]: (each["version"], each["assertions"]) for each in listings if each["installed"]}
    assert found == {"prebuilt-92c4c237ad81": ("21.1.8", False), "source-3974ca2dbdfa": ("21.1.8", True)}
    # Today's lock has other packages. Where they cannot be had, what the first one installed still serves.
    checkout.env["TOYFORGE_CONDA_MIRROR"] = str(checkout / "no mirror")
    assert checkout("toolchain-install").check().stdout == f"{installed}\n"


def test_a_lock_that_was_solved_without_the_packages_for_projects(checkout):
    path = checkout / LOCK
    specs = json.loads((STORED / "lock.1.json").read_text())["specs"]
    path.write_text(json.dumps(json.loads(path.read_text()) | {"specs": specs}))
    checkout("toolchain-install", "--name", "prebuilt").check()


def test_a_project_from_the_first_new(tmp_path, toolchain):
    run("tar", "-xf", STORED / "new.1.tar.gz", "--no-same-owner", "-C", tmp_path).check()

    def in_project(*arguments):
        return toyforge(*arguments, cwd=tmp_path / "calc").check().stdout

    assert in_project("test").endswith("2 passed, 0 failed\n")
    assert in_project("test", "--path", "test/ast.calc").endswith("1 passed, 0 failed\n")
    assert in_project("test", "--select", "errors").endswith("1 passed, 0 failed\n")
    assert "BinOp: +" in in_project("run", "test/ast.calc")
    plain = "cmake --preset default && cmake --build --preset default && ctest --preset default"
    assert "Passed: 2" in run("sh", "-c", in_project("env") + plain, cwd=tmp_path / "calc").check().stdout


def test_bytecode_with_a_struct(compilers):
    assert compilers.values(7, (STORED / "struct.1.mlirbc").read_bytes()) == [2.5, 30.5, 401, 5001]
