"""How a request reaches its server: the proxy, the trusted certificates and the login.

httpx has its own answer to each, and each falls short. It ignores ranges in NO_PROXY and fails on [::1] there. It
trusts its own bundle, not the system's. And Python's netrc module, which it uses, keeps one login for a host, fails on
a BOM or a word that it does not know, and repeats that word in its error, though it may be the password.
"""

import ipaddress
import os
import re
import ssl
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from toyforge.base import addresses
from toyforge.base.errors import UsageError
from toyforge.base.text import read_text

_SOCKS_PORT = 1080
_PROXY_REMEDY = "Write it as http://HOST:PORT or socks5://HOST:PORT, with any / ? # in a password percent-encoded."

_LENIENT = "TOYFORGE_LENIENT_CERTIFICATES"
# The X509_V_ERR_* codes of OpenSSL's strict checks.
_STRICT_FAULTS = {78, *range(80, 95)}

_NETRC_MACRO = re.compile(r"(?ms)^\s*macdef\s.*?(\n[ \t]*\n|\Z)")
_NETRC_WORD = re.compile(r'"((?:\\.|[^"\\])*)"|(\S+)')


def proxy_for(scheme: str, host: str, port: int | None = None) -> str | None:
    """Return the URL of the proxy that leads to this server, or None for a direct connection."""
    _, exceptions = _proxy_variable("no_proxy")
    if any(_covers(entry, host, port) for entry in exceptions.replace(",", " ").lower().split()):
        return None
    for name, value in map(_proxy_variable, (f"{scheme}_proxy", "all_proxy")):
        if value:
            return _checked_proxy(name, value)
    return None


def _proxy_variable(name: str) -> tuple[str, str]:
    """Return the spelling that counts, and its value. Lower case wins, as in curl and pip."""
    spelling = name if name in os.environ else name.upper()
    return spelling, os.environ.get(spelling, "").strip()


def _covers(entry: str, host: str, port: int | None) -> bool:
    """Tell whether an entry of NO_PROXY names this server."""
    name = entry.rpartition("://")[2].removesuffix(f":{port}").replace("[", "").replace("]", "")
    with suppress(ValueError):
        return ipaddress.ip_address(host) in ipaddress.ip_network(name, strict=False)
    return name == "*" or f".{host}".endswith("." + name.lstrip("*."))


def _checked_proxy(name: str, value: str) -> str:
    url = urlsplit(addresses.proxy(value, name))
    if url.scheme in ("http", "https"):
        return url.geturl()
    # GNOME's proxy settings write socks://.
    if url.scheme in ("socks", "socks5", "socks5h"):
        return f"socks5h://{url.netloc}" + ("" if url.port else f":{_SOCKS_PORT}")
    raise UsageError(
        f"{name} names a {url.scheme} proxy, and toyforge speaks only HTTP, HTTPS and SOCKS5", _PROXY_REMEDY
    )


def trust(lenient: bool = False) -> ssl.SSLContext:
    """Return a context that verifies servers. A lenient one leaves out the checks that Python 3.13 added."""
    context = ssl.create_default_context()
    # A bundle may hold a company's intermediate CA without its root.
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if lenient or (os.environ.get(_LENIENT) or os.environ.get("TOY_LENIENT_CERTIFICATES")) == "1":
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def explain_refusal(error: ssl.SSLCertVerificationError) -> str:
    """Return the reason for a refused certificate, and a way on."""
    if error.verify_code in _STRICT_FAULTS:
        return (
            f"A certificate in the server's chain breaks a rule of RFC 5280 ({error.verify_message}), which Python "
            f"enforces from 3.13 on (VERIFY_X509_STRICT); this is {sys.version_info.major}.{sys.version_info.minor}. "
            f"Ask its owner for a new one, or set {_LENIENT}=1 to verify it as Python 3.12 does."
        )
    if bundle := os.environ.get("SSL_CERT_FILE"):
        try:
            ssl.create_default_context(cafile=bundle)
        except OSError as fault:
            reason = "it holds no valid PEM certificates" if isinstance(fault, ssl.SSLError) else fault.strerror
            return f"SSL_CERT_FILE names {bundle}, which cannot be used: {reason}. Correct it or unset it."
    if not (bundle or _has_system_certificates()):
        return "This machine has no CA certificates. Install ca-certificates, or name a PEM bundle in SSL_CERT_FILE."
    return "If a company's own CA signs for this server or proxy, name a PEM bundle that has it in SSL_CERT_FILE."


def _has_system_certificates() -> bool:
    paths = ssl.get_default_verify_paths()
    return bool(paths.cafile and Path(paths.cafile).stat().st_size) or bool(
        paths.capath and any(Path(paths.capath).glob("*"))
    )


def login_for(host: str, user: str, allows_default: bool) -> tuple[str, str] | None:
    """Return the user and the password of the first entry of .netrc for this host, and for `user` if there is one."""
    for entry in _netrc_entries():
        is_for_host = entry["machine"].lower() == host if "machine" in entry else allows_default
        if is_for_host and "password" in entry and user in ("", entry.get("login", user)):
            return entry.get("login", user), entry["password"]
    return None


def _netrc_entries() -> Iterator[dict[str, str]]:
    path = Path(os.environ.get("NETRC") or os.path.expanduser("~/.netrc"))  # noqa: PTH111 - Path's raises without HOME
    if not (os.access(path, os.R_OK) and path.is_file()):
        return
    without_comments = re.sub(r"(?m)^[ \t]*#.*\n?", "", read_text(path, errors="replace"))
    text = _NETRC_MACRO.sub("", without_comments)
    words = (bare or re.sub(r"\\(.)", r"\1", quoted) for quoted, bare in _NETRC_WORD.findall(text))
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
