import hashlib
import random

import pytest

from toyforge.base.download import fetch
from toyforge.base.errors import ChecksumError, DownloadError

CONTENT = random.Random(1).randbytes(100_000)
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def get(server, tmp_path):
    (server.folder / "file").write_bytes(CONTENT)
    return lambda sha256=SHA256, name="file": fetch(f"{server.url}/{name}", sha256, tmp_path / "downloads").read_bytes()


def test_a_finished_download_is_not_repeated(get, server):
    assert get() == get() == CONTENT
    assert len(server.requests) == 1


def test_a_cut_transfer_goes_on_in_this_run_and_the_next(get, server):
    server.cut_after = 15_000
    with pytest.raises(DownloadError, match="cannot download"):
        get()
    assert get() == CONTENT
    assert [start for _, start in server.requests] == list(range(0, 100_000, 15_000))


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
    assert list((tmp_path / "downloads").iterdir()) == []


def test_a_refusal_is_named_and_a_password_is_not(server, tmp_path):
    with pytest.raises(DownloadError, match="404") as caught:
        fetch(server.url.replace("//", "//me:secret@") + "/missing?token=secret", SHA256, tmp_path)
    assert "secret" not in caught.value.cause
