"""Locking again loses nothing, and only --update moves a version. The channel is small and real, and so is git."""

import json
import shutil
from dataclasses import replace

import pytest
from support import tiny_channel
from support.checkout import Checkout
from support.locks import merged
from support.server import serve
from support.tiny_channel import FILES, OTHER, add_packages, release

from toyforge.base import documents
from toyforge.base.machine import HOST
from toyforge.toolchain.conda.packages import PackageSet

HERE = HOST.conda_name


def add_package(server, name, version, depends=(), subdirs=(HERE, OTHER)):
    for subdir in subdirs:
        add_packages(server, {name: {}}, version, subdir, depends=depends)


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    """Has 21.1.8 and gtest 1 locked for two platforms. The channel now has a newer ninja, gtest and zlib."""
    folder = tmp_path_factory.mktemp("locked")
    checkout = Checkout.copy_to(folder / "clone")
    with serve(folder / "served") as server:
        tiny_channel.publish(checkout, server)
        add_packages(server, FILES, subdir=OTHER)
        add_package(server, "zlib", "1")
        add_package(server, "gtest", "1", ["zlib"])
        (folder / "project").mkdir()
        checkout("init", "--package", "gtest", "--platform", HERE, "--platform", OTHER, cwd=folder / "project").check()
        for name in ("ninja", "gtest", "zlib"):
            add_package(server, name, "30", ["zlib"] if name == "gtest" else [])
    return folder


class Project:
    """A copy of `locked`, with a channel and a cache of its own."""

    def __init__(self, locked, server, folder):
        shutil.copytree(locked / "served", server.folder, dirs_exist_ok=True)
        root = shutil.copytree(locked / "project", folder / "my project")
        env = {"TOYFORGE_CONDA_MIRROR": server.url, "TOYFORGE_HOME": str(folder / "cache"), "TOYFORGE_TOOLCHAIN": ""}
        self.run, self.file = Checkout(locked / "clone", env, cwd=root), root / "toyforge.lock"
        self.base = self.file.read_text()

    def pin(self, *packages, version="21.1.8"):
        self.file.with_suffix(".yaml").write_text(json.dumps({"llvm": {"version": version}, "packages": packages}))
        return self

    def relock(self, *options):
        return self.run("toolchain-lock", *options).check().stderr

    @property
    def lock(self):
        return json.loads(self.file.read_text())

    def versions(self, key="conda"):
        """Return the version of each package but LLVM's own, which must be the same on both platforms."""
        here, other = (
            dict(package["file"].split("-")[:2] for package in self.lock["platforms"][platform][key]["packages"])
            for platform in (HERE, OTHER)
        )
        assert here == other
        return {name: version for name, version in here.items() if name == "ninja" or name not in FILES}


LOCKED = {"ninja": "21.1.8", "gtest": "1", "zlib": "1"}


@pytest.fixture
def project(locked, server, tmp_path):
    return Project(locked, server, tmp_path)


def with_published(text, platform, sha256):
    lock = json.loads(text)
    entry = lock["platforms"][platform]
    identity = documents.fingerprint(documents.convert(entry["conda"], PackageSet, "").inputs)
    entry["published"] = {"identity": identity, "sha256": sha256}
    return json.dumps(lock, indent=2) + "\n"


def test_adding_and_removing_a_package_moves_no_other(project, server):
    add_package(server, "fmt", "1", ["zlib <2"])
    add_package(server, "fmt", "2", ["zlib >=30"])
    project.pin("gtest", "fmt").relock()
    assert project.versions() == LOCKED | {"fmt": "1"}

    before = project.file.read_text()
    project.pin("gtest", "fmt>=2").run("toolchain-lock").refused(1, "would move zlib from 1 to 30", "--update")
    assert project.file.read_text() == before
    assert "moved fmt from 1 to 2, zlib from 1 to 30" in project.pin("gtest", "fmt>=2", "zlib>=30").relock()

    assert f"{OTHER}: dropped fmt 2" in project.pin("gtest").relock()
    assert project.versions() == LOCKED | {"zlib": "30"}
    assert "moved gtest from 1 to 30, ninja from 21.1.8 to 30" in project.relock("--update")


def test_an_older_lock_keeps_its_cxx_library_when_a_package_is_added(project, server):
    library = f"libstdcxx-devel_{HERE}"
    for version in ("14", "16"):
        add_package(server, library, version, subdirs=[HERE])
    add_package(server, "old", "1", [library], [HERE])
    add_package(server, "fmt", "1")
    project.file.unlink()
    project.pin("old", f"{library}=16").relock()
    project.pin("old", "fmt").relock()
    assert f"{library}-16-0.conda" in project.file.read_text()


def test_another_pin_moves_only_llvm(project, server):
    for subdir in (HERE, OTHER):
        add_packages(server, release("20.1.1"), "20.1.1", subdir)
    project.file.write_text(with_published(project.base, OTHER, "a" * 64))
    said = project.pin("gtest", version="20.1.1").relock()
    assert "mlir from 21.1.8 to 20.1.1" in said
    assert f"{OTHER}: dropped the published hash {'a' * 64}" in said
    assert project.versions() == LOCKED

    source = {"llvm": {"repository": "./llvm", "commit": "a" * 40}, "packages": ["gtest"]}
    project.file.with_suffix(".yaml").write_text(json.dumps(source))
    project.relock()
    assert project.versions("with_packages") == LOCKED
    add_package(server, "fmt", "1", ["zlib"])
    project.file.with_suffix(".yaml").write_text(json.dumps(source | {"packages": ["gtest", "fmt"]}))
    project.relock()
    assert project.versions("with_packages") == LOCKED | {"fmt": "1"}


def test_a_conflict_of_two_who_added_a_package(project, server, tmp_path):
    sides = []
    for name in ("fmt", "fuse"):
        add_package(server, f"{name}lib", "1")
        add_package(server, name, "1", [f"{name}lib"])
        project.file.write_text(project.base)
        project.pin("gtest", name).relock()
        sides.append(project.file.read_text())
        add_package(server, f"{name}lib", "2")
        add_package(server, name, "2", [f"{name}lib"])
    project.pin("gtest", "fmt", "fuse")
    conflict = merged(tmp_path, project.base, *sides, "zdiff3")
    assert conflict.count("<<<<<<<") > 2
    project.file.write_bytes(conflict.replace("\n", "\r\n").encode("utf-8-sig"))
    project.run("build").refused(1, "merge conflict", "toolchain-lock")
    assert "dropped" not in project.relock()
    assert project.versions() == LOCKED | dict.fromkeys(["fmt", "fmtlib", "fuse", "fuselib"], "1")
    project.run("toolchain-install").check()


def test_a_conflict_of_two_who_published_needs_no_channel(project, server, tmp_path):
    ours = with_published(project.base, HERE, "a" * 64)
    theirs = with_published(with_published(project.base, HERE, "b" * 64), OTHER, "c" * 64)
    project.file.write_text(merged(tmp_path, project.base, ours, theirs))
    server.requests.clear()
    assert f"dropped the published hash {'b' * 64}" in project.relock()
    assert (project.file.read_text(), server.requests) == (with_published(ours, OTHER, "c" * 64), [])


def test_a_damaged_lock_is_mended_if_it_is_all_there_and_else_left_alone(project):
    project.file.write_text(project.base.replace("},", "}", 1))
    project.relock()
    assert project.file.read_text() == project.base

    project.file.write_text(cut := project.base[: project.base.rindex("gtest-1")])
    for task in ("toolchain-lock", "init"):
        project.run(task).refused(1, "cannot be kept", "git", "--update")
    assert project.file.read_text() == cut
    project.relock("--update")
    assert set(project.versions().values()) == {"30"}


def test_init_again_keeps_the_locks_pin_even_without_the_settings(project, checkout):
    checkout.edit("llvm/toolchains.yaml", "prebuilt: 21.1.8", "prebuilt: 22.1.0")
    checkout.edit("llvm/toolchains.yaml", "[cmake>=4.2, ninja, ccache]", "[ninja]")
    project.file.with_suffix(".yaml").unlink()
    replace(project.run, root=checkout.root)("init").check()
    assert project.file.read_text() == project.base


def test_a_half_merged_lock_is_refused_and_then_mended(project, server):
    project.run("toolchain-install").check()
    for subdir in (HERE, OTHER):
        add_packages(server, release("20.1.1"), "20.1.1", subdir)
    project.pin("gtest", version="20.1.1").file.write_text(project.base.replace('"21.1.8"', '"20.1.1"'))
    project.run("env").refused(1, "contradicts itself", "21.1.8, not 20.1.1", "toolchain-lock")
    project.relock()
    assert project.versions() == LOCKED
    assert "20.1.1" in project.run("toolchain-install").check().stderr

    # All of it agrees, and the hashes are those of the 21.1.8 that is installed.
    project.file.write_text(project.base.replace("21.1.8", "20.1.1"))
    project.run("env").refused(1, "has the hashes of 21.1.8", "--update")
