"""Installing, choosing, locking and removing toyforge's own toolchains, on a small real channel."""

import itertools
import json
import re

import pytest
import yaml
from support.harness import on_a_small_disk, run
from support.tiny_channel import FILES, LOCK, OTHER, add_packages, installed, listed

from toyforge.base.machine import HOST, LOCKABLE


def test_installed_twice_at_once_then_used_offline_then_removed(checkout, server, cache):
    processes = [checkout.start("toolchain-install") for _ in range(2)]
    assert "".join(process.communicate()[1] for process in processes).count("Installing LLVM/MLIR") == 1
    assert [process.returncode for process in processes] == [0, 0]
    (listing,) = listed(checkout)
    assert (listing["name"], listing["version"], listing["selected"]) == ("prebuilt", "21.1.8", True)

    server.requests.clear()
    for words in (["PREBUILT"], ["--toolchain", listing["id"]], ["--name", listing["prefix"]], [listing["overlay"]]):
        assert str(installed(checkout, *words)) == listing["prefix"]
    assert server.requests == []

    checkout("toolchain-remove", "prebuilt").check()
    assert [path for path in (cache / "toolchains").rglob("*") if not path.is_dir()] == []
    checkout("toolchain-remove", "prebuilt").refused(1, "not installed")


def test_use_stores_a_choice_only_if_it_can_be_had(checkout, cache, tmp_path):
    def stored():
        return yaml.safe_load((checkout / "toyforge.yaml").read_text())["toolchain"]

    checkout("toolchain-use", "Prebuilt").check()
    assert stored() == "prebuilt"
    checkout("toolchain-use", "source").refused(1, "not installed", "llvm-build")
    checkout("toolchain-use", "prebuild").refused(2, "prebuilt")
    checkout("toolchain-use", tmp_path).refused(1, "not an MLIR install")
    assert stored() == "prebuilt"

    moved = next(cache.glob("toolchains/prebuilt-*")).rename(tmp_path / "some where")
    checkout("toolchain-use", moved).check()
    assert (stored(), [each["prefix"] for each in listed(checkout) if each["selected"]]) == (str(moved), [str(moved)])
    checkout("toolchain-remove", moved).refused(2, "does not delete")
    assert (moved / "bin/lld").exists()


@pytest.mark.parametrize("name", ["prebuilt", pytest.param("prebuilt-22", marks=pytest.mark.slow)])
def test_install_and_doctor_ask_for_the_same_disk_space(checkout, name):
    cache = checkout.use_empty_cache()
    cache.mkdir()
    install, doctor = (
        run(
            *on_a_small_disk(cache, "20m"),
            *checkout.argv(task, "--toolchain", name),
            cwd=checkout.root,
            env=checkout.env,
        )
        for task in ("toolchain-install", "doctor")
    )
    need = re.search(r"needs (\d\.\d GB) of disk", install.refused(1, "Free some space").stderr)[1]
    assert f"and {need} is needed" in doctor.stdout


def test_locks_follow_the_pins_and_name_no_host(checkout, server, cache):
    checkout.edit("llvm/toolchains.yaml", "- ninja", "- ninja>=1.11")
    checkout("build").refused(1, "toolchain-lock")
    checkout("toolchain-lock", "prebuilt").check()
    text = (checkout / LOCK).read_text()
    assert "ninja>=1.11" in json.loads(text)["specs"]
    assert "mlir-21.1.8" in text
    assert "://" not in text
    checkout("toolchain-lock", "prebuild").refused(2, "prebuilt")
    checkout("toolchain-lock", "prebuilt", "--name", "source").refused(2, "two toolchains")


def test_adding_a_package_moves_no_other_and_keeps_the_installed_toolchain(checkout, server, cache):
    earlier = installed(checkout)
    add_packages(server, {"clang-tools": {}, "ninja": {}}, "30.0")
    checkout.edit("llvm/toolchains.yaml", "for_projects: []", "for_projects: [clang-tools]")
    checkout("toolchain-lock", "prebuilt").check()
    assert "clang-tools-30.0" in (checkout / LOCK).read_text()
    assert installed(checkout) == earlier


def test_any_task_updates_a_toolchain_and_another_release_never_stands_in(checkout, server, cache):
    earlier = installed(checkout)
    add_packages(server, {"ninja": {"bin/ninja": b"new"}}, "30.0")
    assert (
        "moved ninja from 21.1.8 to 30.0" in checkout("toolchain-lock", "--name", "prebuilt", "--update").check().stderr
    )
    assert f"toolchain-remove {earlier.name}" in checkout("toolchain-use", "prebuilt").check().stderr
    assert [each["selected"] for each in listed(checkout)] == [True, False]

    add_packages(server, FILES, "21.1.9")
    checkout.edit("llvm/toolchains.yaml", "prebuilt: 21.1.8", "prebuilt: 21.1.9")
    checkout("toolchain-lock", "--name", "prebuilt").check()
    server.faults = itertools.repeat(403)
    checkout("toolchain-install").refused(1, "403")


def test_a_platform_for_which_toyforge_has_no_lock_solves_one_once(checkout, server, cache):
    (checkout / LOCK).unlink()
    assert "not installed" in checkout("toolchain-list").check().stdout
    assert server.requests == []
    first = checkout("toolchain-install").check()
    assert f"has no lock for {HOST.conda_name}" in first.stderr
    assert f"Stored it as {cache}" in first.stderr

    add_packages(server, {"ninja": {}}, "30.0.0")
    checkout("toolchain-remove", "prebuilt").check()
    assert checkout("toolchain-install").check().stdout == first.stdout


def test_another_processor_gets_its_own_packages_and_binutils(checkout, server, cache, tmp_path):
    (other,) = (each for each in LOCKABLE if each.conda_name == OTHER)
    (tmp_path / "sitecustomize.py").write_text(
        f"import os\nas_other = os.uname_result((*os.uname()[:4], {other.machine!r}))\nos.uname = lambda: as_other\n"
    )
    checkout.env["PYTHONPATH"] = str(tmp_path)
    add_packages(server, FILES | {"lld": {"bin/lld": b"theirs"}}, subdir=OTHER)
    assert (installed(checkout) / "bin/lld").read_text() == "theirs"
    plan = checkout("llvm-build", "--dry-run").check().stdout
    assert f"{other.conda_triple}-ar" in plan
    assert HOST.conda_triple not in plan
