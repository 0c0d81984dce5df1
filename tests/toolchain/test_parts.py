"""How a part is made, kept and passed on. The toolchain is the tiny LLVM, and the recipe copies one of its files."""

import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from support.checkout import Checkout
from support.harness import ROOT, wait_until
from support.server import serve
from support.team import Team
from support.tiny_llvm import TinyLLVM

from toyforge.base import documents
from toyforge.toolchain.parts.folders import PartRecord

RECIPE = """\
cmake_minimum_required(VERSION 3.20)
project(copying NONE)
install(FILES "${SOURCE}/third-party/unittest/mark.h" DESTINATION .)
install(CODE [[
  file(REAL_PATH "${CMAKE_INSTALL_PREFIX}" part)
  execute_process(COMMAND sh -c "! test -e fail && while test -e wait; do touch waiting; sleep 0.1; done"
    WORKING_DIRECTORY "${part}/../../../.." COMMAND_ERROR_IS_FATAL ANY)
]])
"""
"""It obeys the files `wait` and `fail` at the top of the cache."""


@pytest.fixture(scope="module")
def built(tmp_path_factory, prebuilt):
    folder = tmp_path_factory.mktemp("built")
    with serve(folder / "served") as server:
        team = Team.set_up(TinyLLVM.set_up(Checkout.copy_to(folder / "clone"), server), prebuilt, folder)
    (team.tiny.checkout / "llvm/parts/CMakeLists.txt").write_text(RECIPE)
    team.commit({"third-party/unittest/mark.h": "of this commit"})
    builder = team.builder()
    builder.build()
    return team, builder


def make(member, part="gtest"):
    """Return whether the part had to be built."""
    result = member("toolchain-install", "--part", part).check()
    assert Path(result.stdout.strip(), "parts", part, "mark.h").read_text() == "of this commit"
    return "Making" in result.stderr


def parts_of(member):
    return sorted(path.parent.name for path in member.cache.glob("toyforge-parts/*/[!.]*/mark.h"))


def report(member):
    return member("doctor", env={"DOCKER_HOST": "unix:///dev/null/none", "COLUMNS": "300"}).stdout


def start_and_hold(member):
    (member.cache / "wait").touch()
    process = member.checkout.start("toolchain-install", "--part", "gtest")
    wait_until((member.cache / "waiting").exists, "the part is half installed")
    return process


def test_a_part_is_made_once_from_the_toolchains_own_commit(join):
    member = join("one")
    member("test").check()
    assert not (member.cache / "toyforge-parts").exists()
    assert re.search(r"gtest .*on first need, about \d+ CPU seconds", report(member))
    assert [make(member), make(member)] == [True, False]
    assert re.search(r"gtest .*: made", report(member))
    member("toolchain-install", "--part", "gtst").refused(2, "Did you mean gtest?")
    member("toolchain-install", "--part", "mlir-tools").refused(1, "takes no part mlir-tools")
    member("python").refused(1, "the package mlir cannot be made")


@pytest.mark.parametrize("removal", [("clean", "--cache"), ("toolchain-remove", "pinned")], ids=" ".join)
def test_parts_are_removed(join, removal):
    make(member := join("one"))
    member(*removal).check()
    assert list(member.cache.glob("toyforge-parts/*")) == []


def test_a_second_run_waits_for_the_first(join):
    first = start_and_hold(member := join("one"))
    second = member.checkout.start("toolchain-install", "--part", "gtest")
    assert any("Waiting for another run" in line for line in second.stderr)
    assert parts_of(member) == []
    (member.cache / "wait").unlink()
    assert "Making" not in second.communicate()[1]
    first.communicate()
    assert (first.returncode, second.returncode, parts_of(member)) == (0, 0, ["gtest"])


def test_a_killed_or_failed_run_leaves_no_half_part(join):
    killed = start_and_hold(member := join("one"))
    os.kill(killed.pid, signal.SIGKILL)
    killed.communicate()
    (member.cache / "wait").rename(member.cache / "fail")
    member("toolchain-install", "--part", "gtest").refused(1, "Making the part gtest failed", "gtest.log")
    assert parts_of(member) == []
    (member.cache / "fail").unlink()
    assert make(member)
    assert [*member.cache.glob("toyforge-parts/*/.draft*"), *member.cache.glob("toyforge-parts/*/*.log")] == []


def test_parts_travel_with_an_export_and_with_an_export_of_that(join, tmp_path):
    make(member := join("one"))
    for name in ("two", "three"):
        archive = member("toolchain-export", "--output", tmp_path / f"{name}.tar.zst").check().stdout.strip()
        (member := join(name, member))("toolchain-import", archive).check()
    assert not make(member)


def test_the_store_gets_each_members_parts_and_loses_none(join, tmp_path):
    first, second = join("one"), join("two")
    first.set(toolchain_store=str(tmp_path / "store"))
    first("toolchain-publish").check()
    make(first)
    assert "with gtest" in first("toolchain-publish").check().stderr
    assert "Already published" in first("toolchain-publish").check().stderr
    for name in ("toyforge.yaml", "toyforge.lock"):
        shutil.copy(first / name, second / name)
    assert make(second, "runtime-libraries")
    second("toolchain-publish").check()
    third = join("three", second)
    assert [make(third), make(third, "runtime-libraries")] == [False, False]


def test_the_stored_record_of_a_part_opens():
    assert documents.read(ROOT / "tests/stored/part.1.json", PartRecord).name == "gtest"
