"""conda-forge's own packages, and the probes. Only one test installs a whole toolchain."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support.harness import on_a_small_disk, processes_mentioning, run, toyforge, wait_until
from support.team import write_project
from support.tiny_channel import LOCK, installed, listed
from support.tiny_llvm import TinyLLVM, greeting

from toyforge.base.files import disk_usage


def probes(result):
    return {each["probe"]: (each["status"], each["detail"]) for each in json.loads(result.stdout)}


def hollow_prefix(folder):
    """Return a prefix that looks like an MLIR install, and has no headers or libraries."""
    for config in ("mlir/MLIRConfig.cmake", "llvm/LLVMConfig.cmake"):
        (folder / "lib/cmake" / config).parent.mkdir(parents=True)
        (folder / "lib/cmake" / config).touch()
    return folder


def test_a_project_that_pins_the_default_release_uses_the_shared_toolchain(prebuilt, tmp_path):
    project = write_project(tmp_path / "project")
    cmake = project / "CMakeLists.txt"
    cmake.write_text(cmake.read_text().replace("NONE", "C CXX").replace("greet)", "mlir-opt --version)"))
    toyforge("init", cwd=project).check()
    result = toyforge("test", cwd=project, env={"TOYFORGE_TOOLCHAIN": ""}).check()
    assert "Installing" not in result.stderr
    assert result.stdout.endswith("1 passed, 0 failed\n")


def test_a_probe_passes_only_if_the_toolchains_own_programs_do_the_work(prebuilt, tmp_path):
    prefix = hollow_prefix(tmp_path / "hollow")
    for folder in ("bin", "on path"):
        (prefix / folder).mkdir()
    (prefix / "bin/mlir-tblgen").symlink_to(shutil.which("true"))
    (llc := prefix / "on path/llc").symlink_to(prebuilt.prefix / "bin/llc")
    env = {"PATH": str(llc.parent)}
    results = probes(toyforge("toolchain-verify", prefix, "--json", env=env).refused(1))
    assert {status for status, _ in results.values()} == {"fail", "cannot run", "absent"}
    assert results["SDK"] == ("fail", "mlir-tblgen did not write the operation's class")
    assert results["NVPTX"] == ("cannot run", "the toolchain has no llc")

    llc.rename(prefix / "bin/llc")
    table = toyforge("toolchain-verify", "--toolchain", prefix, env=env).refused(1).stdout
    assert re.findall(r"(?m)^\s*(\w+) +pass\b", table) == ["NVPTX", "AMDGPU"]


@pytest.mark.slow
def test_an_install_asks_for_the_space_of_the_downloads_and_their_contents(checkout, prebuilt):
    (cache := checkout.use_empty_cache()).mkdir()
    result = run(
        *on_a_small_disk(cache, "20m"), *checkout.argv("toolchain-install"), cwd=checkout.root, env=checkout.env
    )
    gigabytes = float(re.search(r"needs ([\d.]+) GB of disk", result.refused(1).stderr)[1])
    downloads = sum(package["size"] for package in json.loads((checkout / LOCK).read_text())["packages"])
    assert gigabytes * 1e9 == pytest.approx(downloads + disk_usage(prebuilt.prefix), rel=0.1)


@pytest.mark.slow
def test_installed_after_a_kill_and_then_moved_it_builds_toy_offline_and_passes_every_probe(checkout, tmp_path):
    cache = checkout.use_empty_cache()
    process = checkout.start("toolchain-install")
    wait_until(lambda: any(cache.glob("toolchains/.staging/*/prefix/lib")), "files are being placed", seconds=1800)
    process.kill()
    process.communicate(timeout=60)
    wait_until(lambda: not processes_mentioning(tmp_path), "the children have gone")
    assert listed(checkout) == []

    installed(checkout)
    (listing,) = listed(checkout)
    assert (listing["name"], listing["version"], listing["assertions"]) == ("prebuilt", "21.1.8", False)

    checkout.env["TOYFORGE_CONDA_MIRROR"] = str(tmp_path / "no mirror")
    assert " 0 failed" in checkout("test-examples", "--chapter", "1").check().stdout
    archive = checkout("toolchain-export", "--output", tmp_path).check().stdout.strip()
    checkout("toolchain-remove", "prebuilt").check()
    assert [path for path in (cache / "toolchains").rglob("*") if not path.is_dir()] == []
    checkout("toolchain-import", archive, "--prefix", moved := tmp_path / "some where").check()
    checkout("toolchain-use", moved).check()
    assert " 0 failed" in checkout("test-examples", "--chapter", "1").check().stdout

    results = probes(checkout("toolchain-verify", "--json").check())
    assert len(results) == 10
    assert {probe: status for probe, (status, _) in results.items() if status != "pass"} == {"type walk": "absent"}
    assert "as C++17, 20 and 23" in results["C++ standards"][1]
    assert "maps as text, small floats as text; cannot read native" in results["bytecode"][1]
    # pytest keeps the folders of its last runs.
    shutil.rmtree(moved)
    Path(archive).unlink()


@pytest.mark.slow
def test_the_real_channel_solves_the_default_toolchain(checkout):
    checkout.use_empty_cache()
    (checkout / LOCK).unlink()
    checkout("toolchain-lock", "prebuilt").check()
    files = {package["file"].rsplit("-", 1)[0] for package in json.loads((checkout / LOCK).read_text())["packages"]}
    assert {"mlir-21.1.8", "lld-21.1.8", "clang-tools-21.1.8"} <= files


@pytest.mark.slow
def test_the_locked_build_tools_build_a_source(checkout, server):
    tiny = TinyLLVM.set_up(checkout, server)
    prefix = tiny.build()
    assert greeting(prefix) == "hello"
    assert "clang version 21" in run(prefix / "tools/bin/clang++", "--version").stdout
    shutil.rmtree(tiny.cache)
