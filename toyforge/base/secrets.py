"""Removes the passwords and tokens of URLs from text that is about to be shown or logged."""

import os
import re
from urllib.parse import urlsplit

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
