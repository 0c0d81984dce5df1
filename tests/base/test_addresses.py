"""An address is parsed where it comes in, and none shows its password, however it is mistyped."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import toyforge
from support.team import git

from toyforge.base import addresses
from toyforge.base.addresses import shareable, without_secrets
from toyforge.base.errors import UsageError
from toyforge.base.settings import read as read_settings
from toyforge.toolchain.source.git import submodule_url

READERS = (addresses.url_or_path, addresses.repository, addresses.proxy, addresses.ccache_storage)
STARTS = ["http://", "HTTPS://", " http://", "\tssh://", "", "//", "http:/", "http//", "http:///", '"http://', "htp://"]


@settings(max_examples=600, derandomize=True, database=None, deadline=None)
@given(
    st.sampled_from(READERS),
    st.sampled_from(STARTS),
    st.sampled_from(["me:", ":", "me@work:"]),
    st.lists(st.text("12/?#@:[]%|&=' \"<é\n", max_size=3), min_size=3, max_size=3),
    st.sampled_from(["host", "host:80/a", "[::1]:80", "host/a?key=QQQ'ZZZ", "host/t/QQQ/a ", ""]),
)
def test_no_mistyped_address_shows_its_password(read, start, user, filling, end):
    try:
        address = read("{}{}{}QQQ{}ZZZ{}@{}".format(start, user, *filling, end), "it")
    except UsageError as error:
        shown = error.cause + error.remedy
    else:
        shown = without_secrets(f"cannot use {address}: no") + shareable(address)
    assert "QQQ" not in shown
    assert "ZZZ" not in shown


@pytest.mark.parametrize(
    ("read", "text", "parsed"),
    [
        (addresses.url_or_path, " HTTP://me:a@[b@host:80/a?k=v\n", "http://me:a%40%5Bb@host:80/a?k=v"),
        (addresses.url_or_path, "FILE:///srv/me@work", "file:///srv/me@work"),
        (addresses.url_or_path, "/home/me@work/a:b", None),
        (addresses.url_or_path, "my store", None),
        (addresses.repository, "git@host:llvm/llvm-project.git", None),
        (addresses.repository, "ssh://git@host:22/~me/llvm.git", None),
        (addresses.proxy, "me:pw@host:3128", "http://me:pw@host:3128"),
        (addresses.ccache_storage, "file:/srv/a|read-only redis://:pw@cache-*.example:6379/1|shards=a(3),b", None),
        (addresses.ccache_storage, "http://host/*|header=X-Key=a b|bearer-token=a@b redis+unix:/run/r?db=1", None),
    ],
)
def test_what_is_well_formed_passes(read, text, parsed):
    assert read(text, "it") == (parsed or text)


@pytest.mark.parametrize(
    "key", ["toolchain_store", "conda_mirror", "ccache_remote", "docker_proxy", "llvm.repository", "llvm.source"]
)
def test_every_setting_that_may_hold_a_password_is_parsed(tmp_path, key):
    outer, _, inner = key.partition(".")
    value = "http://me:12/s3cret@host"
    (file := tmp_path / "toyforge.yaml").write_text(json.dumps({outer: {inner: value} if inner else value}))
    with pytest.raises(UsageError, match=f"{inner or outer} is not a valid") as caught:
        read_settings(file).merged({}, {})
    assert "cret" not in caught.value.cause


@pytest.mark.parametrize(
    "words",
    [
        "init --store me:s3cret@127.0.0.1/a",
        "init --commit main --repository me:s3cret@127.0.0.1/a",
        f"init --sha256 {'a' * 64} --source http:/me:s3cret@127.0.0.1/a",
        "llvm-build --dry-run --source me:s3cret@127.0.0.1/a",
        "toolchain-import me:s3cret@127.0.0.1/a",
        "toolchain-install --name http://me:s3cret@127.0.0.1/a",
        "docker-build --proxy me:s3cret/@127.0.0.1",
    ],
    ids=lambda words: " ".join(words.split()[:2]),
)
def test_and_every_flag(tmp_path, words):
    assert "cret" not in toyforge(*words.split(), cwd=tmp_path).refused(2, "URL").stderr
    assert list(tmp_path.glob("toyforge.*")) == []


def test_init_writes_addresses_without_their_secrets(tmp_path):
    store, repository = " HTTP://me:s3cret@127.0.0.1/a?s3cret", "SSH://git:s3cret@127.0.0.1/llvm"
    said = toyforge("init", "--store", store, "--repository", repository, "--commit", "a" * 40, cwd=tmp_path).check()
    stored = read_settings(tmp_path / "toyforge.yaml").merged({}, {})
    assert (stored.toolchain_store, stored.llvm.repository) == ("http://127.0.0.1/a", "ssh://git@127.0.0.1/llvm")
    assert "cret" not in said.stderr + (tmp_path / "toyforge.lock").read_text()


def with_submodule(folder, url):
    git(folder, "init", "--initial-branch=main")
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},llvm")
    (folder / ".gitmodules").write_text(f'[submodule "llvm"]\npath = llvm\nurl = {url}\n')


@pytest.mark.parametrize("url", ["../llvm-project.git", "./llvm/", "./../../forks/llvm"])
@pytest.mark.parametrize(
    "remote", [None, "https://git.example/team/ours.git/", "git@git.example:team/ours", "/srv/git/team/ours.git"]
)
def test_a_submodules_relative_url_is_the_one_that_git_makes(tmp_path, remote, url):
    with_submodule(tmp_path, url)
    if remote:
        git(tmp_path, "remote", "add", "origin", remote)
    ours = submodule_url(tmp_path, url)
    git(tmp_path, "submodule", "init")
    assert ours == git(tmp_path, "config", "submodule.llvm.url")


def test_init_pins_the_fork_beside_the_remote_of_the_branch(tmp_path):
    with_submodule(tmp_path, "../llvm-project.git")
    git(tmp_path, "remote", "add", "origin", "https://git.example/mine/ours")
    git(tmp_path, "remote", "add", "team", "https://me:s3cret@git.example/team/ours")
    git(tmp_path, "config", "branch.main.remote", "team")
    assert "cret" not in toyforge("init", cwd=tmp_path).check().stderr
    assert (
        read_settings(tmp_path / "toyforge.yaml").merged({}, {}).llvm.repository
        == "https://git.example/team/llvm-project.git"
    )
