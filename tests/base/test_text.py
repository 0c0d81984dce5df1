import pytest

from toyforge.base import text
from toyforge.base.errors import EncodingError


def test_a_file_from_windows_reads_like_any_other(tmp_path):
    (tmp_path / "file").write_bytes("\ufeffé\r\nb\r\n".encode())
    assert text.read_text(tmp_path / "file") == "é\nb\n"


def test_plain_lines_keep_every_other_byte():
    """A patch's hash is part of a toolchain's identity."""
    assert text.with_plain_lines(b"\xef\xbb\xbfa\xe9\r\nb\rc\xef\xbb\xbf", "it") == b"a\xe9\nb\rc\xef\xbb\xbf"


@pytest.mark.parametrize("errors", ["strict", "replace", "surrogateescape"])
@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_is_refused_by_name(encoding, errors):
    with pytest.raises(EncodingError, match="the patch is UTF-16"):
        text.decode("\ufeffa".encode(encoding), "the patch", errors)
