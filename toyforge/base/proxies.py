"""Chooses the proxy for a request from the usual variables."""

import ipaddress
import os
from contextlib import suppress
from urllib.parse import urlsplit

from toyforge.base import addresses
from toyforge.base.errors import UsageError

_SOCKS_PORT = 1080
_REMEDY = "Write it as http://HOST:PORT or socks5://HOST:PORT, with any / ? # in a password percent-encoded."


def proxy_for(scheme: str, host: str, port: int | None = None) -> str | None:
    """Return the URL of the proxy that leads to this server, or None for a direct connection."""
    _, exceptions = _variable("no_proxy")
    if any(_covers(entry, host, port) for entry in exceptions.replace(",", " ").lower().split()):
        return None
    for name, value in map(_variable, (f"{scheme}_proxy", "all_proxy")):
        if value:
            return _checked(name, value)
    return None


def _variable(name: str) -> tuple[str, str]:
    """Return the spelling that counts, and its value. Lower case wins, as in curl and pip."""
    spelling = name if name in os.environ else name.upper()
    return spelling, os.environ.get(spelling, "").strip()


def _covers(entry: str, host: str, port: int | None) -> bool:
    """Tell whether an entry of NO_PROXY names this server. httpx's own reading fails on [::1] and ignores CIDR."""
    name = entry.rpartition("://")[2].removesuffix(f":{port}").replace("[", "").replace("]", "")
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    return name == "*" or f".{host}".endswith("." + name.lstrip("*."))


def _checked(name: str, value: str) -> str:
    url = urlsplit(addresses.proxy(value, name))
    if url.scheme in ("http", "https"):
        return url.geturl()
    # GNOME's proxy settings write socks://.
    if url.scheme in ("socks", "socks5", "socks5h"):
        return f"socks5h://{url.netloc}" + ("" if url.port else f":{_SOCKS_PORT}")
    raise UsageError(f"{name} names a {url.scheme} proxy, and toyforge speaks only HTTP, HTTPS and SOCKS5", _REMEDY)
