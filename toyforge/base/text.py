"""Turns the bytes of a file that a person may have edited into text. All such files are UTF-8."""

import codecs
from pathlib import Path

from toyforge.base.errors import EncodingError

_REMEDY = "Save it as UTF-8."


def decode(content: bytes, origin: str | Path, errors: str = "strict") -> str:
    """Return the text without the BOM and the CRLF of an editor on Windows. `errors` is as for `bytes.decode`."""
    # A lenient `errors` would let such a file through as nonsense. Windows PowerShell's `>` writes one.
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise EncodingError(f"{origin} is UTF-16, and toyforge reads only UTF-8", _REMEDY)
    try:
        return content.decode("utf-8-sig", errors).replace("\r\n", "\n")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise EncodingError(f"line {line} of {origin} is not UTF-8", _REMEDY) from None


def read_text(path: Path, errors: str = "strict") -> str:
    return decode(path.read_bytes(), path, errors)


def encode_like(original: bytes, text: str) -> bytes:
    """Undo `decode`: return the text with a BOM if `original` has one, and with CRLF if that has any."""
    bom = codecs.BOM_UTF8 if original.startswith(codecs.BOM_UTF8) else b""
    return bom + (text.replace("\n", "\r\n") if b"\r\n" in original else text).encode()


def with_plain_lines(content: bytes, origin: str | Path) -> bytes:
    """Drop the BOM and turn CRLF into LF, and keep every other byte."""
    return decode(content, origin, "surrogateescape").encode(errors="surrogateescape")
