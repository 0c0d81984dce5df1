"""What earlier releases stored still opens. Add samples to tests/stored/, and never change one that is there.

Each made-by-COMMIT.tar.gz holds files that toyforge wrote at that commit, with the tiny channel and the tiny LLVM.
"""

import json
import shutil

import msgspec
import pytest
import yaml
from support.harness import ROOT, run, toyforge
from support.miniature import shrink
from support.tiny_channel import LOCK, folder_of, installed, listed

from toyforge.base import documents, settings
from toyforge.base.errors import UsageError
from toyforge.base.machine import HOST
from toyforge.precompile.header_cache import Recipe
from toyforge.precompile.survey import Survey
from toyforge.project.configure import _Configuration
from toyforge.project.inputs import Snapshot
from toyforge.project.manifest import BuildManifest
from toyforge.tasks.program import namespace
from toyforge.tutorial.grading.gradebook import Gradebook

STORED = ROOT / "tests/stored"
RELEASES = FIRST, SECOND = ("made-by-f447409.tar.gz", "made-by-5061661.tar.gz")

needs_the_samples_platform = pytest.mark.skipif(HOST.conda_name != "linux-64", reason="the sample is for linux-64")


def unpack(name, folder):
    run("tar", "-xf", STORED / name, "--no-same-owner", "-C", folder).check()
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def offline(checkout):
    """Give the checkout the cache in its own folder, and no channel."""
    checkout.env |= {"TOYFORGE_HOME": str(checkout / "cache"), "TOYFORGE_TOOLCHAIN": ""}
    checkout.env["TOYFORGE_CONDA_MIRROR"] = str(checkout / "no mirror")
    return checkout / "cache/toolchains"


@pytest.fixture
def toolchains(checkout, release):
    """Put the release's pins, locks, settings and cache in the checkout. Return the folder of the toolchains."""
    shutil.rmtree(checkout / "llvm/patches")
    unpack(release, checkout.root)
    return offline(checkout)


def test_every_task_and_flag_is_still_there():
    flags = {context.name: set(context.flag_names()) for context in namespace.to_contexts()}
    for task, *offered in map(str.split, (STORED / "tasks.txt").read_text().splitlines()):
        assert set(offered) <= flags[task], task


@pytest.mark.parametrize("name", ["settings.1.yaml", "project-settings.1.yaml"])
def test_every_setting_keeps_its_value(name):
    stored = yaml.safe_load((STORED / name).read_text())
    loaded = json.loads(msgspec.json.encode(settings.read(STORED / name).merged({}, {})))
    for key in stored.keys() - {"format"}:
        value = stored[key]
        assert (value.items() <= loaded[key].items()) if isinstance(value, dict) else value == loaded[key], key


@needs_the_samples_platform
@pytest.mark.parametrize("release", RELEASES)
def test_pins_and_locks_still_lead_to_the_toolchains_that_were_made_from_them(checkout, toolchains):
    before = contents(checkout / "llvm"), contents(toolchains)
    prebuilt, source, patched = (
        next(toolchains.glob(f"{name}-{'?' * 12}")) for name in ("prebuilt", "source", "source-patched")
    )
    result = checkout("toolchain-install", "prebuilt").check()
    assert (folder_of(result), "warning" in result.stderr) == (prebuilt, False)
    assert checkout("llvm-build").check().stdout == f"{source}\n"
    assert checkout("llvm-build", "--patches").check().stdout == f"{patched}\n"
    assert [each["id"] for each in listed(checkout) if each["selected"]] == [source.name]
    assert (contents(checkout / "llvm"), contents(toolchains)) == before


@needs_the_samples_platform
@pytest.mark.parametrize("release", [SECOND])
def test_a_lock_that_was_solved_on_first_use(checkout, toolchains):
    result = checkout("toolchain-install", "unlocked").check()
    assert (folder_of(result), "warning" in result.stderr) == (toolchains / "unlocked-01196e9d9fcd", False)


@needs_the_samples_platform
@pytest.mark.parametrize("release", [SECOND])
def test_a_projects_lock_of_a_release_finds_what_was_published(checkout, toolchains):
    checkout.cwd = checkout / "project"
    before = contents(checkout.cwd)
    prefix = installed(checkout)
    assert (prefix.name, (prefix / "bin/gtest-tool").read_text()) == ("pinned-63293f896c62", "tool")
    checkout("toolchain-lock").check()
    assert "Already published" in checkout("toolchain-publish").check().stderr
    assert contents(checkout.cwd) == before


@needs_the_samples_platform
def test_a_projects_lock_of_a_source_gives_the_identity_that_was_published(tmp_path):
    stored = (unpack("pinned.1.tar.gz", tmp_path) / "toyforge.lock").read_bytes()
    identity = json.loads(stored)["platforms"]["linux-64"]["published"]["identity"]
    assert f"/pinned-{identity[:12]}\n" in toyforge("llvm-build", "--dry-run", cwd=tmp_path).check().stdout
    toyforge("toolchain-lock", cwd=tmp_path).check()
    assert (tmp_path / "toyforge.lock").read_bytes() == stored


@needs_the_samples_platform
def test_an_installed_and_an_exported_toolchain(checkout):
    first = offline(checkout) / "prebuilt-92c4c237ad81"
    (first / "lib/cmake/llvm").mkdir(parents=True)
    (first / "lib/cmake/llvm/LLVMConfig.cmake").touch()
    shutil.copy(STORED / "manifest.1.json", first / "toyforge-toolchain.json")
    # The export holds a manifest and two scripts, and no LLVM to probe.
    checkout.edit("llvm/toolchains.yaml", "[SDK, options]", "[]")
    prefix = checkout("toolchain-import", STORED / "export.1.tar.zst").check().stdout.strip()
    assert run(f"{prefix}/bin/hello").stdout == "hello\n"

    found = {each["id"]: (each["version"], each["assertions"]) for each in listed(checkout)}
    assert found == {"prebuilt-92c4c237ad81": ("21.1.8", False), "source-3974ca2dbdfa": ("21.1.8", True)}
    # Today's lock has other packages. Where they cannot be had, what the first release installed still serves.
    assert installed(checkout) == first


@needs_the_samples_platform
def test_a_lock_without_the_packages_for_projects_is_still_installed_from(checkout):
    offline(checkout)
    shutil.copy(STORED / "lock.1.json", checkout / LOCK)
    checkout("toolchain-install").refused(1, "2 packages", "no mirror")


@pytest.mark.parametrize("release", RELEASES)
def test_a_generated_tree_is_known_as_toyforges_and_written_again(release, tmp_path):
    file = unpack(release, tmp_path) / "generated/chapter1/CMakeLists.txt"
    ledger = file.with_name(".generated.json")
    # Today's generator may write the same text. A stale file goes only if the ledger is understood.
    ledger.write_text(ledger.read_text().replace('"CMakeLists.txt"', '"stale.txt"'))
    stale = file.rename(file.with_name("stale.txt"))
    toyforge("generate", "--chapter", "1", "--output", tmp_path / "generated").check()
    assert (file.exists(), stale.exists()) == (True, False)


def test_the_records_of_a_build_tree(tmp_path):
    """These are read directly, since a task would quietly replace one that it cannot read."""
    for release in RELEASES:
        manifest = documents.read(unpack(release, tmp_path) / "tree/manifest.json", BuildManifest)
        assert (manifest.toolchain.version, list(manifest.outputs)) == ("21.1.8", ["toyc-ch1"])
    assert documents.read(tmp_path / "tree/inputs.json", Snapshot).files["CMakeLists.txt"].stamp.size == 1690


def test_the_records_that_save_time():
    """These too would be replaced quietly. Their lists are cut short."""
    assert documents.read(STORED / "layer.1.json", Recipe).includes[1] == '#include "llvm/Support/CommandLine.h"\n'
    assert documents.read(STORED / "beginnings.1.json", Survey).beginnings["/srv/calc/lib/Driver/Debugging.cpp"] == []
    assert documents.read(STORED / "configuration.1.json", _Configuration).files == [b"/srv/calc/CMakeLists.txt"]


def test_chapters_and_an_exercise(checkout, tmp_path):
    shutil.copytree(unpack(SECOND, tmp_path) / "exercises", checkout / "exercises", dirs_exist_ok=True)
    assert "stored" in checkout("exercise").check().stdout
    shutil.copy(STORED / "chapters.1.yaml", shrink(checkout) / "toy/chapters.yaml")
    assert "the dialect" in checkout("diff", "--chapter", "2", "--summary").check().stdout


def test_grade_knows_the_scores_that_it_wrote(tmp_path):
    scores = unpack(SECOND, tmp_path) / "graded/scores.csv"
    Gradebook(scores).require_writable([])
    scores.write_text("edited")
    with pytest.raises(UsageError, match="not overwritten"):
        Gradebook(scores).require_writable([])


@pytest.mark.slow
def test_a_project_from_the_first_new(tmp_path, toolchain):
    project = unpack("new.1.tar.gz", tmp_path) / "calc"

    def in_project(*arguments):
        return toyforge(*arguments, cwd=project).check().stdout

    assert in_project("test").endswith("2 passed, 0 failed\n")
    assert in_project("test", "--path", "test/ast.calc").endswith("1 passed, 0 failed\n")
    assert in_project("test", "--select", "errors").endswith("1 passed, 0 failed\n")
    assert "BinOp: +" in in_project("run", "test/ast.calc")
    plain = "cmake --preset default && cmake --build --preset default && ctest --preset default"
    assert "Passed: 2" in run("sh", "-c", in_project("env") + plain, cwd=project).check().stdout


def test_bytecode_with_a_struct(compilers):
    assert compilers.values(7, (STORED / "struct.1.mlirbc").read_bytes()) == [2.5, 30.5, 401, 5001]
