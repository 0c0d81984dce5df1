"""One way to transfer a file over HTTP: through the user's proxy, going on after faults while there is progress."""

import functools
import re
import ssl
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import socksio  # type: ignore[import-untyped, unused-ignore]

from toyforge.base import certificates, console, proxies
from toyforge.base.errors import DownloadError, UsageError
from toyforge.base.secrets import without_secrets

STALL_SECONDS = 30.0
PAUSES = (1.0, 2.0, 4.0, 8.0)
"""The seconds before each further attempt, while attempts bring nothing new."""

_LONGEST_PAUSE = 60
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}
_SECONDS_TO_STORE = 600
_UPLOAD_PIECE = 1 << 20
_UPLOAD_REMEDY = "Check the address and its password, and that the server allows a PUT of this size there."

OnProgress = Callable[[int, int], None]
"""Is told the bytes that the file has, and those that it will have."""


class NotFoundError(DownloadError):
    """The server has no such file."""


class _PassingFault(Exception):
    """Another attempt may succeed, though not before `pause` seconds."""

    def __init__(self, reason: str, pause: float = 0) -> None:
        super().__init__(reason)
        self.pause = pause


@dataclass
class _Transfer:
    url: httpx.URL
    target: Path
    on_progress: OnProgress
    size: int
    version: str = ""
    """The server's mark for the content that this transfer began with."""
    is_upload: bool = False

    @property
    def done(self) -> int:
        return self.target.stat().st_size if self.target.exists() else 0

    @property
    def cannot(self) -> str:
        return f"cannot {'upload' if self.is_upload else 'download'} {without_secrets(str(self.url))}"

    @property
    def remedy(self) -> str:
        check = "Check the network, the address and HTTPS_PROXY."
        return check if self.is_upload else f"{check} The next run resumes the download."


def checked_url(text: str, subject: str) -> httpx.URL:
    """Parse an address. No message repeats it: there is no telling which part of a malformed one is the password."""
    remedy = "Write it as https://HOST/PATH, with any / ? # in a password percent-encoded."
    try:
        url = httpx.URL(text)
        url.host.encode("idna")
    except (httpx.InvalidURL, UnicodeError):
        raise UsageError(f"{subject} is not a valid URL", remedy) from None
    if url.scheme not in ("http", "https") or not url.host or not 0 <= (url.port or 0) < 1 << 16:
        raise UsageError(f"{subject} is not a valid http:// or https:// URL", remedy)
    return url


def url_under(root: httpx.URL, name: str) -> str:
    """Return the address of a file under `root`, with any query of that."""
    path, mark, query = root.raw_path.decode().partition("?")
    return str(root.copy_with(raw_path=f"{path.rstrip('/')}/{name}{mark}{query}".encode()))


class Session:
    """Connections that several transfers share, from any thread."""

    def __init__(self, lenient: bool = False) -> None:
        transport = _ProxyRouter(certificates.trust(lenient))
        self._client = httpx.Client(transport=transport, follow_redirects=True, timeout=STALL_SECONDS)
        self._has_connected = False

    def close(self) -> None:
        self._client.close()

    def download(self, url: str, target: Path, on_progress: OnProgress, size: int = 0) -> None:
        """Add to `target` whatever it lacks of `url`. `size` reveals a cut where the server announces no length."""
        self._carry_out(_Transfer(checked_url(url, "the address to download"), target, on_progress, size))

    def upload(self, source: Path, url: str, on_progress: OnProgress) -> None:
        """PUT the file, and check that the server then has it."""
        address = checked_url(url, "the address to upload to")
        self._carry_out(_Transfer(address, source, on_progress, source.stat().st_size, is_upload=True))

    def _carry_out(self, transfer: _Transfer) -> None:
        furthest, failures = transfer.done, 0
        while True:
            try:
                return self._attempt(transfer)
            except _PassingFault as fault:
                self._has_connected = True
                # A server without ranges starts again each time, so only new ground counts.
                if transfer.done > furthest:
                    furthest, failures = transfer.done, 0
                    continue
                if failures == len(PAUSES):
                    cause = f"{transfer.cannot}: {fault}, and {failures + 1} attempts in a row brought nothing new"
                    raise DownloadError(cause, transfer.remedy) from None
                pause = max(PAUSES[failures], fault.pause)
                console.warn(f"{Path(transfer.url.path).name}: {fault}; trying again in {pause:.0f} s")
                time.sleep(pause)
                failures += 1

    def _attempt(self, transfer: _Transfer) -> None:
        try:
            (self._send if transfer.is_upload else self._receive)(transfer)
        except httpx.TimeoutException:
            raise _PassingFault(f"nothing arrived for {STALL_SECONDS:.0f} s") from None
        except (httpx.RemoteProtocolError, httpx.ReadError, httpx.WriteError) as error:
            raise _PassingFault(f"the connection was cut ({error})") from None
        except httpx.ConnectError as error:
            raise self._explain_no_connection(transfer, error) from None
        except (httpx.ProxyError, socksio.ProtocolError) as error:
            reason = f"the proxy failed ({error})"
            if (status := str(error)[:3]).isdigit() and int(status) in _PASSING_STATUSES:
                raise _PassingFault(reason) from None
            raise DownloadError(f"{transfer.cannot}: {reason}", "Check HTTPS_PROXY, ALL_PROXY and NO_PROXY.") from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise DownloadError(f"{transfer.cannot}: {error}", transfer.remedy) from None

    def _explain_no_connection(self, transfer: _Transfer, error: httpx.ConnectError) -> Exception:
        root: BaseException = error
        while not isinstance(root, OSError) and root.__context__:
            root = root.__context__
        if isinstance(root, ssl.SSLCertVerificationError):
            return DownloadError(f"{transfer.cannot}: {error}", certificates.explain(root))
        proxy = _proxy_for(error.request.url)
        reason = f"{error}, with the proxy {without_secrets(proxy)}" if proxy else str(error)
        # A server that was there may be restarting. One that never was is not worth a wait.
        if self._has_connected or isinstance(root, ConnectionResetError | ssl.SSLEOFError):
            return _PassingFault(reason)
        return DownloadError(f"{transfer.cannot}: {reason}", transfer.remedy)

    def _send(self, transfer: _Transfer) -> None:
        def pieces() -> Iterator[bytes]:
            with transfer.target.open("rb") as file:
                while piece := file.read(_UPLOAD_PIECE):
                    yield piece
                    transfer.on_progress(file.tell(), transfer.size)

        response = self._client.put(
            transfer.url,
            content=pieces(),
            headers={"Content-Length": str(transfer.size)},
            # Some redirects turn a PUT into a GET, which would pass for a success.
            follow_redirects=False,
            timeout=httpx.Timeout(STALL_SECONDS, read=_SECONDS_TO_STORE),
            extensions={"trace": _limit_socks},
        )
        self._has_connected = True
        _require_success(transfer, response)
        stored = self._client.head(transfer.url, headers={"Accept-Encoding": "identity"})
        if not stored.is_success or _total_of(stored, 0) not in (0, transfer.size):
            raise DownloadError(f"{transfer.cannot}: the server took the file, and does not serve it", _UPLOAD_REMEDY)

    def _receive(self, transfer: _Transfer) -> None:
        headers = {"Accept-Encoding": "identity"}
        if done := transfer.done:
            headers |= {"Range": f"bytes={done}-"} | ({"If-Range": transfer.version} if transfer.version else {})
        with self._client.stream("GET", transfer.url, headers=headers, extensions={"trace": _limit_socks}) as response:
            self._has_connected = True
            if done and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                return
            _require_success(transfer, response)
            if response.status_code != httpx.codes.PARTIAL_CONTENT:
                done = 0
            transfer.version = _version_of(response)
            total = _total_of(response, done) or transfer.size
            with transfer.target.open("ab" if done else "wb") as file:
                for chunk in response.iter_raw():
                    done += file.write(chunk)
                    file.flush()
                    transfer.on_progress(done, total)
        if done < total:
            raise _PassingFault(f"the answer ended after {done} of {total} bytes")


def _require_success(transfer: _Transfer, response: httpx.Response) -> None:
    if response.is_success:
        return
    reason = f"the server answered {response.status_code} {response.reason_phrase}"
    if response.status_code in _PASSING_STATUSES:
        asked = response.headers.get("Retry-After", "")
        raise _PassingFault(reason, min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0)
    if transfer.is_upload:
        raise DownloadError(f"{transfer.cannot}: {reason}", _UPLOAD_REMEDY)
    kind = NotFoundError if response.status_code == httpx.codes.NOT_FOUND else DownloadError
    raise kind(f"{transfer.cannot}: {reason}", "Check the address, and any password or token in it or in the proxy's.")


def _version_of(response: httpx.Response) -> str:
    """Return a value for If-Range, which takes no weak tag."""
    tag = response.headers.get("ETag", "")
    return str(tag if tag.startswith('"') else response.headers.get("Last-Modified", ""))


def _total_of(response: httpx.Response, start: int) -> int:
    """Return the size of the whole file, or 0 if the server does not say."""
    if whole := re.search(r"/(\d+)$", response.headers.get("Content-Range", "")):
        return int(whole[1])
    return start + int(length) if (length := response.headers.get("Content-Length")) else 0


def _limit_socks(event: str, details: dict[str, Any]) -> None:
    """Give the SOCKS handshake a time limit: httpcore waits for its answers for ever."""
    if event == "socks.setup_socks5_connection.started":
        details["stream"].read = functools.partial(details["stream"].read, timeout=STALL_SECONDS)


def _proxy_for(url: httpx.URL) -> str | None:
    return proxies.proxy_for(url.scheme, url.host, url.port or (443 if url.scheme == "https" else 80))


class _ProxyRouter(httpx.BaseTransport):
    """Chooses the proxy for each request, since a redirect may lead to a host that NO_PROXY treats otherwise."""

    def __init__(self, trust: ssl.SSLContext) -> None:
        self._trust = trust
        self._transports: dict[str | None, httpx.HTTPTransport] = {}

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        url = _proxy_for(request.url)
        if url not in self._transports:
            proxy = httpx.Proxy(url, ssl_context=self._trust if url.startswith("https:") else None) if url else None
            self._transports.setdefault(url, httpx.HTTPTransport(verify=self._trust, proxy=proxy))
        return self._transports[url].handle_request(request)

    def close(self) -> None:
        for transport in self._transports.values():
            transport.close()
