"""Reads the addresses that users give, and shows them without their passwords and tokens.

An address is parsed where it comes in, and goes on in one spelling, whose secrets `without_secrets` can always tell.
What does not parse is refused, and no message repeats it: there is no telling which part of it is the password.
"""

import os
import re
from pathlib import Path
from urllib.parse import SplitResult, quote, urlsplit

from toyforge.base.errors import UsageError

_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*://")
_SCP = re.compile(r"([^\s@:/]+@)?([\w.-]+|\[[0-9a-fA-F:.]+\]):(?!:)[^@?]*")
# A folder's name may have any of these too, but then it starts with /, . or ~.
_LIKE_A_URL = re.compile(r"^(?![./~]).*[:@?]|^//.*@|:/.*[@?]|://", re.DOTALL)
_URL_REMEDY = "Write a URL as SCHEME://USER:PASSWORD@HOST/PATH. Percent-encode / ? # in a password, and @ in a path."

# A password may hold characters that ought to be escaped, so it runs to the last @ before the query.
_USER = re.compile(
    r"""://(?:
        [^\s:/?@\[]*:(?!\d+(?:[/?\#]|[^\w@]*(?:\s|$)))(?=\S)(?:[^\s@]*|[^\n/@]*)@  # user:password@, but not host:port
      | [^\s/?@]*@                                                                 # token@
    )(?:(?:(?!://)[^\s?])*@)?""",
    re.VERBOSE,
)
_REST_OF_URL = re.compile(r'://[^\s"<>`]*[^\s"<>`\'.,:;)]')
_CONDA_TOKEN = re.compile(r"/t/[^/]+")
# ccache's remote storage takes these as attributes after the URL.
_ATTRIBUTE = re.compile(r"(bearer-token=|\|header=[\w-]+=(?:\w+ )?)[^\s|'\"]+")


def is_url(text: str) -> bool:
    return bool(_URL.match(text))


def url(text: str, subject: str) -> str:
    """Return a URL in its one spelling."""
    parsed = _parse(text, subject)
    path = parsed.path if parsed.scheme == "file" else _escaped(parsed.path, "!$&'()*+,;=:/[]")
    return f"{parsed.scheme}://{parsed.netloc}{path}{'?' * bool(parsed.query)}{parsed.query}"


def url_or_path(text: str, subject: str, folder: Path = Path()) -> str:
    """Return a URL in its one spelling, or a path as it is. A relative path is one in `folder`."""
    if is_url(text.strip()):
        return url(text, subject)
    if _LIKE_A_URL.search(text) and not _exists(folder / text):
        raise UsageError(f"{subject} is not a valid URL or path", f"{_URL_REMEDY} Start a path with / or ./")
    return text


def repository(text: str, subject: str, folder: Path = Path()) -> str:
    """The same for git, which also takes ssh's `user@host:path`."""
    return text.strip() if is_for_ssh(text.strip()) else url_or_path(text, subject, folder)


def is_for_ssh(text: str) -> bool:
    return not is_url(text) and bool(_SCP.fullmatch(text))


def proxy(text: str, subject: str) -> str:
    """As in curl, a proxy without a scheme speaks HTTP."""
    return url(text if "://" in text else f"http://{text.strip()}", subject)


def ccache_storage(text: str, subject: str) -> str:
    """ccache takes several URLs, each with attributes after a | or a space. `file:/path` is one too."""

    def checked(word: re.Match[str]) -> str:
        is_plain = re.fullmatch(r"@?[\w-]+=.*|[a-z-]+|(file|redis\+unix):/(?!/).*", word[0])
        return word[0] if is_plain else url(word[0], subject)

    # An attribute's value may have spaces in it, so after the first word only what looks like a URL is one.
    first, rest = re.split(r"(?=[\s|]|\Z)", text.strip(), maxsplit=1)
    return re.sub(r".+", checked, first) + re.sub(r"[^\s|]*(://|@)[^\s|]*", checked, rest)


def _parse(text: str, subject: str) -> SplitResult:
    # The library would take a bracket in a password for the start of an IPv6 address.
    before, at, after = text.strip().rpartition("@")
    try:
        url = urlsplit(before.replace("[", "%5B").replace("]", "%5D") + at + after)
        _ = url.port, (url.hostname or "").encode("idna")
    except ValueError:
        raise UsageError(f"{subject} is not a valid URL", _URL_REMEDY) from None
    user, at, host = url.netloc.rpartition("@")
    is_local = url.scheme == "file" or url.scheme.endswith("+unix")
    # A later @ means that a / ? or # in the password has cut the host short.
    is_cut = "@" in url.path + url.query + url.fragment and not (url.scheme == "file" and not url.netloc)
    if not is_url(text.strip()) or not (url.hostname or is_local) or is_cut or re.search(r"\s", host):
        raise UsageError(f"{subject} is not a valid URL", _URL_REMEDY)
    return url._replace(netloc=_escaped(user, "!$&*+=:") + at + host, query=_escaped(url.query, "!$&()*+,;=:/?[]"))


def _escaped(text: str, safe: str) -> str:
    return quote(text, safe=f"%{safe}", errors="surrogateescape")


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:
        return False


def without_secrets(location: str) -> str:
    """Return a URL, or any text, with no user, password, query or conda token in any URL."""
    text = _without_proxy_logins(location) if "@" in location else location
    if "://" not in text:
        return text
    return _REST_OF_URL.sub(_without_tokens, _ATTRIBUTE.sub(r"\1***", _USER.sub("://", text)))


def shareable(url: str) -> str:
    """Return a parsed URL for a file that others read. ssh needs its user's name, which is no secret."""
    parts = urlsplit(url)
    user = f"{parts.username}@" if parts.username and "ssh" in parts.scheme else ""
    return f"{parts.scheme}://{user}{parts.netloc.rpartition('@')[2]}{_CONDA_TOKEN.sub('/t/***', parts.path)}"


def _without_proxy_logins(text: str) -> str:
    """git and an image's build read the proxy variables themselves, and repeat one as it is when it is malformed."""
    for name, value in os.environ.items():
        if name.lower().endswith("_proxy") and (login := value.rpartition("@")[0].rpartition("://")[2].strip()):
            text = text.replace(f"{login}@", "")
    return text


def _without_tokens(found: re.Match[str]) -> str:
    return "://" + _CONDA_TOKEN.sub("/t/***", found[0].removeprefix("://").partition("?")[0])
