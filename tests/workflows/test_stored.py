"""What earlier releases offered, and samples of their formats. Add to tests/stored/, and never change a file there."""

import json
import shutil

import msgspec
import yaml
from support.harness import ROOT, run

from toyforge.base import documents, settings
from toyforge.tasks.program import namespace
from toyforge.toolchain.lockfile import Lock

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
    lock = documents.read(STORED / "lock.1.json", Lock)
    assert [package.file.split("-")[0] for package in lock.packages] == ["mlir", "ninja"]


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


def test_bytecode_with_a_struct(compilers):
    assert compilers.values(7, (STORED / "struct.1.mlirbc").read_bytes()) == [2.5, 30.5, 401, 5001]
