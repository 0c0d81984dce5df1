import hashlib
import random
from contextlib import closing
from itertools import chain, repeat

import pytest

from toyforge.base import network
from toyforge.base.download import fetch
from toyforge.base.errors import ChecksumError, DownloadError, UsageError

CONTENT = random.Random(1).randbytes(100_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def get(server, tmp_path, monkeypatch):
    monkeypatch.setattr(network, "PAUSES", [0 for _ in network.PAUSES])
    (server.folder / "file").write_bytes(CONTENT)
    return lambda sha256=SHA256, name="file": fetch(f"{server.url}/{name}", sha256, tmp_path / "downloads").read_bytes()


def test_a_finished_download_is_not_repeated(get, server):
    assert get() == get() == CONTENT
    assert len(server.requests) == 1


def test_a_cut_transfer_goes_on_while_there_is_progress(get, server):
    server.cut_after = 5_000
    assert get() == CONTENT
    assert [start for _, start in server.requests] == list(range(0, 100_000, 5_000))


@pytest.mark.parametrize("fault", [408, 429, 500, 502, 503, 504, "hang up", "silence", "stall"])
def test_a_passing_fault(get, server, monkeypatch, fault):
    monkeypatch.setattr(network, "STALL_SECONDS", 0.3)
    server.faults = iter([fault, "cut", fault])
    assert get() == CONTENT
    assert len(server.requests) >= 4


def test_a_lasting_fault_ends_this_run_and_the_next_goes_on(get, server):
    server.faults = chain(["cut"], repeat(503))
    with pytest.raises(DownloadError, match=r"503.*5 attempts"):
        get()
    server.faults = iter(())
    assert get() == CONTENT
    assert [start for _, start in server.requests] == [0] + [50_000] * 6


def test_starting_again_is_no_progress(get, server):
    server.cut_after, server.serves_ranges = 5_000, False
    with pytest.raises(DownloadError, match="was cut"):
        get()
    assert len(server.requests) == 6


def test_a_download_may_take_longer_than_a_stall(get, server, monkeypatch):
    monkeypatch.setattr(network, "STALL_SECONDS", 0.8)
    server.faults = iter(["slow"])
    assert get() == CONTENT
    assert len(server.requests) == 1


def test_the_server_may_ask_for_a_longer_pause(get, server, capsys):
    server.faults, server.retry_after = iter([429]), 1
    assert get() == CONTENT
    assert "trying again in 1 s" in capsys.readouterr().err


def test_two_versions_of_a_file_are_never_joined(server, tmp_path):
    (server.folder / "file").write_bytes(CONTENT)
    server.faults = iter(["cut"])
    with closing(network.Session()) as session:
        session.download(f"{server.url}/file", tmp_path / "copy", lambda *_: (server.folder / "file").write_text("new"))
    assert (tmp_path / "copy").read_text() == "new"


@pytest.mark.parametrize(
    "url", ["http://", "http://[::1", "http://a..b/", "ftp://me:cret@host", "http://me:s3/cret@host"]
)
def test_a_malformed_address(tmp_path, url):
    with pytest.raises(UsageError, match="is not a valid") as caught:
        fetch(url, SHA256, tmp_path)
    assert "cret" not in caught.value.cause


@pytest.mark.parametrize(
    ("partial", "serves_ranges"),
    [(b"damaged", True), (CONTENT[:9], False), (CONTENT, True)],
    ids=["damaged", "no ranges", "whole"],
)
def test_whatever_an_earlier_run_left(get, server, tmp_path, partial, serves_ranges):
    (tmp_path / "downloads").mkdir()
    (tmp_path / f"downloads/{SHA256}.part").write_bytes(partial)
    server.serves_ranges = serves_ranges
    assert get() == CONTENT


def test_a_wrong_hash_keeps_nothing(get, tmp_path):
    with pytest.raises(ChecksumError, match=SHA256):
        get("0" * 64)
    assert list((tmp_path / "downloads").glob("[!.]*")) == []


def test_a_refusal_is_named_and_a_password_is_not(server, tmp_path):
    with pytest.raises(DownloadError, match="404") as caught:
        fetch(server.url.replace("//", "//me:secret@") + "/missing?token=secret", SHA256, tmp_path)
    assert "secret" not in caught.value.cause
