"""Fetching one commit, from servers that give less and less, with the real git."""

import os
import shutil

import pytest
from support.team import git

from toyforge.base import console
from toyforge.base.errors import DownloadError
from toyforge.toolchain.source.git import check_out, resolve
from toyforge.toolchain.source.plan import Commit, SourceFolders

FOLDERS = SourceFolders(unpack=("cmake", "llvm"), skip=("llvm/test",))
VERSION = "".join(f"set(LLVM_VERSION_{part} 1)\n" for part in ("MAJOR", "MINOR", "PATCH"))
WHOLE_HISTORY = "whole history"


@pytest.fixture
def repository(tmp_path):
    """Its history is `buried`, `tagged`, `tip`, and each commit has its name in llvm/name."""
    folder = tmp_path / "llvm's project"
    for part in ("cmake/Modules", "llvm/test"):
        (folder / part).mkdir(parents=True)
    (folder / "cmake/Modules/LLVMVersion.cmake").write_text(VERSION)
    (folder / "llvm/test/skipped").touch()
    git(folder, "init")
    git(folder, "config", "uploadpack.allowFilter", "true")
    for name in ("buried", "tagged", "tip"):
        (folder / "llvm/name").write_text(name)
        git(folder, "add", ".")
        git(folder, "commit", "-m", name)
    git(folder, "tag", "--annotate", "--message=A release", "v1", "HEAD~")
    return folder


@pytest.fixture
def over_ssh(repository, tmp_path, monkeypatch):
    """An sshd passes no GIT_PROTOCOL on, unless it is told to. This one runs the command here."""
    ssh = tmp_path / "ssh"
    # It answers 20 times, so that a git that starts itself again and again comes to an end.
    ssh.write_text(
        '#!/bin/sh\necho >> "$0.calls"\n[ "$(wc -l < "$0.calls")" -le 20 ] || exit 255\n'
        'for last; do :; done\nexec env -i PATH="$PATH" sh -c "$last"\n'
    )
    ssh.chmod(0o755)
    monkeypatch.setenv("GIT_SSH_COMMAND", str(ssh))
    monkeypatch.setenv("GIT_SSH_VARIANT", "ssh")
    return f"git.example:{repository}"


def fetched(address, commit, tmp_path):
    check_out(Commit(str(address), commit), FOLDERS, tmp_path / "src")
    assert sorted(path.name for path in (tmp_path / "src/llvm").iterdir()) == ["name"]
    return (tmp_path / "src/llvm/name").read_text()


@pytest.mark.parametrize("filters", ["true", "false"])
@pytest.mark.parametrize(("back", "name"), [(0, "tip"), (1, "tagged"), (2, "buried")])
def test_protocol_0(repository, over_ssh, tmp_path, capsys, filters, back, name):
    git(repository, "config", "uploadpack.allowFilter", filters)
    assert fetched(over_ssh, git(repository, "rev-parse", f"HEAD~{back}"), tmp_path) == name
    assert (WHOLE_HISTORY in capsys.readouterr().err) == (name == "buried")


@pytest.mark.parametrize("host", ["", "git.example:"])
def test_a_shallow_repository_with_a_detached_head(repository, over_ssh, tmp_path, host):
    shallow = tmp_path / "shallow"
    git(tmp_path, "clone", "--depth=2", "--no-tags", repository.as_uri(), shallow)
    branch = git(shallow, "branch", "--show-current")
    git(shallow, "checkout", "--detach")
    git(shallow, "branch", "-D", branch)
    git(shallow, "remote", "remove", "origin")
    git(shallow, "config", "uploadpack.allowFilter", "true")
    assert fetched(f"{host}{shallow}", git(shallow, "rev-parse", "HEAD~"), tmp_path) == "tagged"


def test_a_server_of_plain_files(repository, server, tmp_path):
    git(tmp_path, "clone", "--bare", repository, server.folder / "llvm.git")
    git(server.folder / "llvm.git", "update-server-info")
    assert fetched(f"{server.url}/llvm.git", git(repository, "rev-parse", "HEAD"), tmp_path) == "tip"


def test_a_commit_that_the_server_lacks(repository, over_ssh, tmp_path, capsys):
    for address, fetches_all in ((repository, False), (over_ssh, True)):
        with pytest.raises(DownloadError, match="cannot fetch"):
            fetched(address, "1234abcd" * 5, tmp_path)
        assert (WHOLE_HISTORY in capsys.readouterr().err) == fetches_all
        assert not (tmp_path / "src").exists()


def test_a_git_that_does_not_know_config_count(repository, tmp_path, monkeypatch):
    old = tmp_path / "bin/git"
    old.parent.mkdir()
    old.write_text(f'#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec {shutil.which("git")} "$@"\n')
    old.chmod(0o755)
    monkeypatch.setenv("PATH", str(old.parent), prepend=os.pathsep)
    assert fetched(repository, resolve(str(repository), "v1"), tmp_path) == "tagged"


def test_progress(repository, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(console, "_SECONDS_BETWEEN_LINES", 0)
    fetched(repository, git(repository, "rev-parse", "HEAD"), tmp_path)
    assert "Fetching: 100% " in capsys.readouterr().err
