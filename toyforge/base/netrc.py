"""Finds a server's login in ~/.netrc, as curl does.

Python's own module fails on a byte order mark, on words that it does not know, and on a comment after an empty line,
and its errors repeat the word at fault, which may be the password.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

_MACRO = re.compile(r"(?ms)^\s*macdef\s.*?(\n[ \t]*\n|\Z)")
_WORD = re.compile(r'"((?:\\.|[^"\\])*)"|(\S+)')


def login_for(host: str, user: str, allows_default: bool) -> tuple[str, str] | None:
    """Return the user and the password of the first entry for this host, and for `user` if there is one."""
    for entry in _entries():
        is_for_host = entry["machine"].lower() == host if "machine" in entry else allows_default
        if is_for_host and "password" in entry and user in ("", entry.get("login", user)):
            return entry.get("login", user), entry["password"]
    return None


def _entries() -> Iterator[dict[str, str]]:
    path = Path(os.environ.get("NETRC") or os.path.expanduser("~/.netrc"))  # noqa: PTH111 - Path's raises without HOME
    if not (os.access(path, os.R_OK) and path.is_file()):
        return
    text = _MACRO.sub("", re.sub(r"(?m)^[ \t]*#.*\n?", "", path.read_text(encoding="utf-8-sig", errors="replace")))
    words = (bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in _WORD.findall(text))
    entry: dict[str, str] | None = None
    for word in words:
        if (key := word.lower()) in ("machine", "default"):
            if entry:
                yield entry
            entry = {}
        if entry is not None and key in ("machine", "login", "password", "account"):
            entry[key] = next(words, "")
    if entry:
        yield entry
