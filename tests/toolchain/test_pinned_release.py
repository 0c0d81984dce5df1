"""`init` and toyforge.lock, for releases from a small real conda channel."""

import json
import shutil
from dataclasses import replace

import pytest
import yaml
from support.harness import toyforge
from support.tiny_channel import FILES, LOCK, OTHER, add_packages, installed, release

from toyforge.base.machine import HOST


def lock_of(project):
    return json.loads((project.cwd / "toyforge.lock").read_text())


def test_init_needs_no_network_and_shares_the_default_toolchain(project, server):
    (project.cwd / "test/deeper").mkdir(parents=True)
    project("init", cwd=project.cwd / "test/deeper").check()
    assert server.requests == []
    settings = yaml.safe_load((project.cwd / "toyforge.yaml").read_text())
    assert settings == {"format": 1, "llvm": {"version": "21.1.8"}, "project": {}}
    assert installed(project) == installed(replace(project, cwd=None))


def test_the_lock_outlasts_toyforges_pins_and_the_channels_news(project, server):
    add_packages(server, release("20.1.1") | {"gtest": {"bin/gtest-tool": b"one"}}, "20.1.1")
    project("init", "--llvm", "20.1.1", "--package", "gtest").check()
    locked = (project.cwd / "toyforge.lock").read_bytes()
    assert server.url.encode() not in locked
    add_packages(server, {"gtest": {"bin/gtest-tool": b"two"}}, "30.0.0")
    project.edit("llvm/toolchains.yaml", "- ninja", "- lld")
    (project / LOCK).unlink()

    assert (installed(project) / "bin/gtest-tool").read_bytes() == b"one"
    for task in ("init", "toolchain-lock", "toolchain-list"):
        project(task).check()
    assert (project.cwd / "toyforge.lock").read_bytes() == locked
    project("toolchain-lock", "--update").check()
    assert (installed(project) / "bin/gtest-tool").read_bytes() == b"two"


def test_init_adds_a_package_to_those_that_are_pinned(project, server):
    add_packages(server, {"gtest": {"bin/gtest-tool": b"one"}, "fmt": {"bin/fmt-tool": b"one"}})
    project("init", "--package", "gtest").check()
    add_packages(server, {"gtest": {"bin/gtest-tool": b"two"}}, "30.0.0")
    project("init", "--package", "fmt", "--package", "gtest").check()
    assert yaml.safe_load((project.cwd / "toyforge.yaml").read_text())["packages"] == ["gtest", "fmt"]
    assert [path.read_bytes() for path in installed(project).glob("bin/*-tool")] == [b"one", b"one"]


def test_a_lock_that_does_not_match_is_refused_and_left_alone(project, server):
    add_packages(server, release("20.1.1"), "20.1.1")
    project("init").check()
    file, lock = project.cwd / "toyforge.yaml", project.cwd / "toyforge.lock"
    locked = lock.read_text()
    file.write_text("llvm: {version: 20.1.1}\n")
    for task in ("build", "toolchain-export", "matrix"):
        project(task).refused(1, "no longer matches", "version changed", "toolchain-lock")
    assert "no longer matches" in project("doctor").refused(1).stdout
    installed(project, "prebuilt")
    file.write_text("project: {}\n")
    project("build").refused(2, "has no `llvm:`")
    assert lock.read_text() == locked

    file.write_text("llvm: {version: 20.1.1}\n")
    lock.write_text(locked.replace('"format": 1', '"format": 2'))
    for task in ("build", "toolchain-lock", "init"):
        project(task).refused(1, "Update toyforge")
    lock.write_text(f"<<<<<<< ours\n{locked}")
    project("build").refused(1, "not valid JSON", "toolchain-lock")
    lock.unlink()
    project("build").refused(1, "there is no toyforge.lock", "toolchain-lock")
    project("toolchain-lock").check()
    lock.write_bytes(b"\xef\xbb\xbf" + lock.read_bytes().replace(b"\n", b"\r\n"))
    assert installed(project).name.startswith("pinned-")


def test_init_keeps_the_users_file_and_writes_nothing_if_it_fails(project):
    file = project.cwd / "toyforge.yaml"
    file.write_bytes(original := b"# Ours.\r\ntoolchain: prebuilt  # as agreed\r\njobs: 3")
    project("init", "--llvm", "9.9.9").refused(1, "no LLVM 9.9.9", "21.1.8", "llvmorg-9.9.9")
    project("init", "--package", "absent").refused(1, "absent")
    project("init", "--platform", "osx-arm64").refused(2, "cannot lock")
    project("init", "--llvm", "21.1.8", "--commit", "main").refused(2, "one of them")
    assert (file.read_bytes(), list(project.cwd.glob("*.lock"))) == (original, [])
    project("init").check()
    expected = b"# Ours.\r\ntoolchain: pinned    # as agreed\r\njobs: 3\r\nllvm:\r\n  version: 21.1.8\r\n"
    assert file.read_bytes() == expected
    project("init", "--llvm", "20.1.1").refused(2, "already", "toolchain-lock")
    project("init", cwd=project.root).refused(2, "toyforge itself")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("llvm: {version: 21.1}", "a whole release"),
        ("llvm: {}", "takes one of"),
        ("llvm: {repository: there}", "takes one of"),
        ("llvm: {version: 21.1.8, repository: there, commit: abc}", "takes one of"),
        ("llvm: {repository: there, commit: main}", "40 hexadecimal"),
        ("llvm: {version: 21.1.8, options: {A: B}}", "takes no patches"),
        ("llvm: {source: a.tar, sha256: %s, options: {CMAKE_AR: ar}}" % ("a" * 64), "sets CMAKE_AR itself"),
        ("llvm: {source: a.tar, sha256: %s, patches: [gone.patch]}" % ("a" * 64), "gone.patch"),
        ("llvm: {version: 21.1.8}\npackages: ['other::gtest']", "names from conda-forge"),
        ("llvm: {versoin: 21.1.8}", "versoin"),
        ("packages: [gtest]", "init"),
    ],
)
def test_settings_that_make_no_sense(tmp_path, text, words):
    (tmp_path / "toyforge.yaml").write_text(f"project: {{}}\n{text}\n")
    toyforge("toolchain-lock", cwd=tmp_path).refused(2, words)


def test_a_platform_without_an_entry_gets_one_on_first_use(project, server):
    add_packages(server, FILES, subdir=OTHER)
    for subdir in (HOST.conda_name, OTHER):
        add_packages(server, {"gtest": {}}, subdir=subdir)
    project("init", "--platform", OTHER, "--package", "gtest").check()
    theirs = lock_of(project)["platforms"][OTHER]
    assert {package["subdir"] for package in theirs["conda"]["packages"]} == {OTHER}
    assert "not installed yet" in project("doctor").stdout
    assert list(lock_of(project)["platforms"]) == [OTHER]

    assert f"Added {HOST.conda_name}" in project("toolchain-install").check().stderr
    assert lock_of(project)["platforms"][OTHER] == theirs
    assert "Added" not in project("toolchain-install").check().stderr


@pytest.mark.slow
def test_a_platform_that_cannot_be_solved_from_here_stays_while_it_fits(project, server):
    add_packages(server, FILES, subdir=OTHER)
    add_packages(server, release("20.1.1"), "20.1.1")
    project("init", "--platform", OTHER, "--platform", HOST.conda_name).check()
    theirs = lock_of(project)["platforms"][OTHER]
    shutil.rmtree(server.folder / "conda-forge" / OTHER)
    add_packages(server, {}, subdir=OTHER)
    assert "stays as it is" in project("toolchain-lock", "--update").check().stderr
    assert lock_of(project)["platforms"][OTHER] == theirs
    (project.cwd / "toyforge.yaml").write_text("llvm: {version: 20.1.1}\n")
    assert "is dropped" in project("toolchain-lock").check().stderr
    assert list(lock_of(project)["platforms"]) == [HOST.conda_name]
