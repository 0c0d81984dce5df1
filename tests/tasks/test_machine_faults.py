"""Faults of the machine, and not of the code: each is got past, or named with its cause and a remedy."""

import os
import re
import shlex
import signal
import time
from pathlib import Path

import pytest
from support.checkout import compiles
from support.harness import on_a_small_disk, require, run, unavailable
from support.miniature import DRIVER, held_in_a_compile, shrink

from toyforge.base.files import link_tree

NO_ENGINE = {"DOCKER_HOST": "unix:///dev/null/none"}


@pytest.fixture
def small(checkout, toolchain):
    checkout.use_empty_cache()
    checkout.env["TOYFORGE_TOOLCHAIN"] = str(toolchain.prefix)
    return shrink(checkout)


def compiler_of(checkout):
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_clang = process.joinpath("exe").readlink().name.startswith("clang")
            is_ours = process.joinpath("cwd").readlink().is_relative_to(checkout.root)
            if is_clang and is_ours and b"toy/lib/Empty.cpp" in process.joinpath("cmdline").read_bytes():
                return int(process.name)
        except OSError:
            continue
    return None


@pytest.mark.parametrize("ccache", ["true", "false"])
def test_a_killed_compiler(small, ccache):
    small.env["TOYFORGE_CCACHE"] = ccache
    with held_in_a_compile(small, "build", "--chapter", "1") as process:
        os.kill(compiler_of(small), signal.SIGKILL)
    assert "runs out of memory" in process.communicate(timeout=120)[1]


def test_truncated_ccache_files(small):
    # ccache only maps its file of inodes once a source is a little older than the compile.
    time.sleep(2)
    script = small("env").check().stdout + "ccache clang++ -c toy/lib/Empty.cpp"
    run("sh", "-c", script, cwd=small.root).check()
    small("build", "--chapter", "1").check()
    small("clean").check()
    # Only ccache's own: the cache also holds links into the real toolchain.
    files = [path for path in Path(small.env["TOYFORGE_HOME"], "toyforge-ccache").rglob("*") if path.is_file()]
    assert files
    for path in files:
        os.truncate(path, 0)
    small("build", "--chapter", "1").check()


def test_a_truncated_file_of_inodes_in_the_build_tree(small):
    time.sleep(2)
    small("build", "--chapter", "1").check()
    (inodes,) = small.root.glob("build/trees/*/.toyforge/ccache/inode-cache*")
    os.truncate(inodes, 0)
    (small / "toy/lib/Empty.cpp").write_text("int edited;\n")
    assert compiles(small("build", "--chapter", "1")) == 1


@pytest.mark.parametrize("size", ["24k", "200k"])
def test_a_disk_that_fills_while_configuring(small, size):
    (small / "build").mkdir()
    result = run(*on_a_small_disk(small / "build", size), *small.argv("build"), cwd=small.root, env=small.env)
    result.refused(1, "Free some space")


def test_the_generators_refusals_are_shown(small):
    small("build", "--chapter", "1").check()
    (small / "toy/lib/Empty copy.cpp").touch()
    small("build", "--chapter", "1").refused(1, "Empty copy.cpp has ' ' in its name", "move it out of toy/")
    (small / "toy/lib/Empty copy.cpp").unlink()
    small("build", "--chapter", "1").check()
    line = small.edit(DRIVER, "if ir", "if typo")
    assert "FAILED" not in small("build", "--chapter", "1").refused(1, f"toyc.cpp:{line}: unknown feature typo").stderr


@pytest.mark.parametrize("task", ["build", "doctor", "toolchain-list"])
def test_no_home(checkout, task):
    nobody = ["unshare", "--map-user=54321", "--map-group=54321"]
    if run(require("unshare"), *nobody[1:], "true").status:
        unavailable("this user cannot take another id")
    unset = ["env", "-u", "HOME", "-u", "XDG_CACHE_HOME", "-u", "TOYFORGE_HOME"]
    run(*nobody, *unset, *checkout.argv(task), cwd=checkout.root).refused(2, "HOME is not set", "TOYFORGE_HOME")
    in_home = ["TOYFORGE_HOME=~/cache"]
    run(*nobody, *unset, *in_home, *checkout.argv(task), cwd=checkout.root).refused(2, "HOME is not set")


def test_a_current_folder_that_is_gone(checkout, tmp_path):
    script = f"mkdir gone && cd gone && rmdir ../gone && {shlex.join(map(str, checkout.argv('build')))}"
    run("sh", "-c", script, cwd=tmp_path).refused(2, "current folder has been removed")


def test_an_mlir_that_is_too_old(checkout, tmp_path):
    for config in ("mlir/MLIRConfig.cmake", "llvm/LLVMConfig.cmake"):
        (tmp_path / "old/lib/cmake" / config).parent.mkdir(parents=True)
        (tmp_path / "old/lib/cmake" / config).write_text("set(LLVM_PACKAGE_VERSION 14.0.6)\n")
    checkout("build", "--toolchain", tmp_path / "old").refused(1, "14.0.6", "too old", "20 to 22")
    assert not (checkout / "build").exists()
    assert "too old" in checkout("doctor", "--toolchain", tmp_path / "old", env=NO_ENGINE).refused(1).stdout


def test_the_remedy_for_a_lost_library_names_the_copy_that_lost_it(small, prebuilt, tmp_path):
    cached = Path(small.env["TOYFORGE_HOME"]) / "toolchains" / prebuilt.prefix.name
    link_tree(prebuilt.prefix, cached)
    (cached / "lib/libMLIRPass.a").unlink()
    small.env["TOYFORGE_TOOLCHAIN"] = "prebuilt"
    small("build", "--chapter", "1").refused(1, "the toolchain has lost a file", "doctor")
    assert f"toolchain-remove {cached.name}" in re.sub(r"\s+", " ", small("doctor", env=NO_ENGINE).refused(1).stdout)

    report = small("doctor", "--toolchain", cached.rename(tmp_path / "P"), env=NO_ENGINE).refused(1).stdout
    assert f"toolchain-import ARCHIVE --prefix {tmp_path / 'P'}" in re.sub(r"\s+", " ", report)
    assert "toolchain-remove" not in report


@pytest.mark.slow
def test_a_cache_that_the_user_may_only_read(small, prebuilt, tmp_path):
    """In a user namespace of its own, even root is bound by the permissions."""
    shared, home = Path(small.env["TOYFORGE_HOME"]), tmp_path / "student"
    link_tree(prebuilt.prefix, shared / "toolchains" / prebuilt.prefix.name)
    (shared / "toyforge-ccache").mkdir()
    small.env |= {"TOYFORGE_TOOLCHAIN": "prebuilt", "XDG_CACHE_HOME": str(home), **NO_ENGINE}
    student = ["unshare", "--map-user=54321", "--map-group=54321"] if os.geteuid() == 0 else []
    folders = [shared, shared / "toolchains", shared / "toyforge-ccache"]
    try:
        for folder in folders:
            folder.chmod(0o555)
        for task in (["build", "--chapter", "1"], ["doctor"], ["reproduce", "--chapter", "1"], ["clean"]):
            run(*student, *small.argv(*task), cwd=small.root, env=small.env).check()
    finally:
        for folder in folders:
            folder.chmod(0o755)
    assert any((home / "toyforge/toyforge-ccache").rglob("stats"))
    assert list((shared / "toyforge-ccache").iterdir()) == []
