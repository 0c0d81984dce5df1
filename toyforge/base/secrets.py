"""Removes the passwords and tokens of URLs from text that is about to be shown or logged."""

import re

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
# ccache's remote storage takes a token as an attribute after the URL.
_BEARER_TOKEN = re.compile(r"(?<=bearer-token=)[^\s|'\"]+")


def without_secrets(location: str) -> str:
    """Return a URL, or any text, with no user, password, query or conda token in any URL."""
    if "://" not in location:
        return location
    text = _BEARER_TOKEN.sub("***", _USER.sub("://", location))
    return _REST_OF_URL.sub(_without_tokens, text)


def _without_tokens(found: re.Match[str]) -> str:
    return "://" + _CONDA_TOKEN.sub("/t/***", found[0].removeprefix("://").partition("?")[0])
