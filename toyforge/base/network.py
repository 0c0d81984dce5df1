"""One way to transfer a file over HTTP: through the user's proxy, going on after faults while there is progress."""

import functools
import re
import ssl
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx
import socksio  # type: ignore[import-untyped, unused-ignore]

from toyforge.base import addresses, connections, console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import DownloadError, UsageError

STALL_SECONDS = 30.0
PAUSES = (1.0, 2.0, 4.0, 8.0)
"""The seconds before each further attempt, while attempts bring nothing new."""

_LONGEST_PAUSE = 60
_PASSING_STATUSES = {408, 425, 429, 500, 502, 503, 504, *range(520, 525)}
_MOST_REDIRECTS = 20
_SECONDS_TO_STORE = 600
_PIECE = 1 << 20
_UPLOAD_REMEDY = "Check the address and its password, and that the server allows a PUT of this size there."

OnProgress = Callable[[int, int], None]
"""Is told the bytes that the file has, and those that it will have."""


class NotFoundError(DownloadError):
    """The server has no such file, or does not say whether it has."""

    doubt = ""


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
    is_sent: bool = False
    """Whether the server has taken the upload, so that only the check is left."""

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
    """Return an address that a session can reach. No message repeats one that it cannot."""
    try:
        url = httpx.URL(addresses.url(text, subject))
        if url.scheme in ("http", "https") and url.host.encode("idna"):
            return url
    except (httpx.InvalidURL, UnicodeError):
        pass
    raise UsageError(f"{subject} is not a valid http:// or https:// URL", "Write it as https://HOST/PATH.")


def url_under(root: httpx.URL, name: str) -> str:
    """Return the address of a file under `root`, with any query of that."""
    path, mark, query = root.raw_path.decode().partition("?")
    return str(root.copy_with(raw_path=f"{path.rstrip('/')}/{name}{mark}{query}".encode()))


class Session:
    """Connections that several transfers share, from any thread."""

    def __init__(self, lenient: bool = False) -> None:
        transport = _ProxyRouter(connections.trust(lenient))
        self._client = httpx.Client(transport=transport, timeout=STALL_SECONDS)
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
            return DownloadError(f"{transfer.cannot}: {error}", connections.explain_refusal(root))
        proxy = _proxy_for(error.request.url)
        reason = f"{error}, with the proxy {without_secrets(proxy)}" if proxy else str(error)
        # A server that was there may be restarting. One that never was is not worth a wait.
        if self._has_connected or isinstance(root, ConnectionResetError | ssl.SSLEOFError):
            return _PassingFault(reason)
        return DownloadError(f"{transfer.cannot}: {reason}", transfer.remedy)

    def _send(self, transfer: _Transfer) -> None:
        def pieces() -> Iterator[bytes]:
            with transfer.target.open("rb") as file:
                while piece := file.read(_PIECE):
                    yield piece
                    transfer.on_progress(file.tell(), transfer.size)

        if not transfer.is_sent:
            with closing(self._ask("PUT", transfer.url, {"Content-Length": str(transfer.size)}, pieces)) as response:
                if response.status_code != httpx.codes.SEE_OTHER:
                    _require_success(transfer, response)
            transfer.is_sent = True
        # Not every server that serves a file answers HEAD for it.
        for method in ("HEAD", "GET"):
            with closing(self._ask(method, transfer.url, {"Accept-Encoding": "identity"})) as stored:
                _require_no_passing_fault(stored)
                if stored.is_success and _total_of(stored, 0) in (0, transfer.size):
                    return
        raise DownloadError(f"{transfer.cannot}: the server took the file, and does not serve it", _UPLOAD_REMEDY)

    def _ask(
        self, method: str, start: httpx.URL, headers: dict[str, str], body: Callable[[], Iterator[bytes]] | None = None
    ) -> httpx.Response:
        """Follow redirects as curl does. httpx cannot send a stream twice, and would turn some PUTs into GETs."""
        url, timeout = start, httpx.Timeout(STALL_SECONDS, read=_SECONDS_TO_STORE if body else STALL_SECONDS)
        for _ in range(_MOST_REDIRECTS):
            request = self._client.build_request(
                method,
                url,
                content=body and body(),
                headers=headers,
                timeout=timeout,
                extensions={"trace": _limit_socks},
            )
            response = self._client.send(request, stream=True, auth=_login_for(url, start))
            self._has_connected = True
            # After a PUT, 303 says that the work is done.
            if not response.next_request or (body and response.status_code == httpx.codes.SEE_OTHER):
                return response
            response.close()
            url = response.next_request.url
        raise httpx.TooManyRedirects(f"the server redirected {_MOST_REDIRECTS} times")

    def _receive(self, transfer: _Transfer) -> None:
        headers = {"Accept-Encoding": "identity"}
        if done := transfer.done:
            headers |= {"Range": f"bytes={done}-"} | ({"If-Range": transfer.version} if transfer.version else {})
        with closing(self._ask("GET", transfer.url, headers)) as response:
            if done and response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
                return
            _require_success(transfer, response)
            if response.status_code != httpx.codes.PARTIAL_CONTENT:
                done = 0
            transfer.version = _version_of(response)
            total = _total_of(response, done) or transfer.size
            with transfer.target.open("ab" if done else "wb", buffering=_PIECE) as file:
                for chunk in response.iter_raw():
                    done += file.write(chunk)
                    transfer.on_progress(done, total)
        if done < total:
            raise _PassingFault(f"the answer ended after {done} of {total} bytes")


def _login_for(url: httpx.URL, start: httpx.URL) -> tuple[str, str] | None:
    """Return the user and the password for one step of a redirect. Those for `start` go to its own server alone."""
    is_upgrade = (start.scheme, start.port, url.scheme, url.port) == ("http", None, "https", None)
    is_same_server = url.host == start.host and (is_upgrade or (url.scheme, url.port) == (start.scheme, start.port))
    given = start if is_same_server and not url.userinfo else url
    is_downgrade = (start.scheme, url.scheme) == ("https", "http")
    may_look_up = not (given.password or is_downgrade)
    if may_look_up and (stored := connections.login_for(url.host, given.username, is_same_server)):
        return stored
    return (given.username, given.password) if given.userinfo else None


def _answer_of(response: httpx.Response) -> str:
    return f"the server answered {response.status_code} {response.reason_phrase}"


def _require_no_passing_fault(response: httpx.Response) -> None:
    if response.status_code in _PASSING_STATUSES:
        asked = response.headers.get("Retry-After", "")
        raise _PassingFault(_answer_of(response), min(int(asked), _LONGEST_PAUSE) if asked.isdecimal() else 0)


def _require_success(transfer: _Transfer, response: httpx.Response) -> None:
    if response.is_success:
        return
    _require_no_passing_fault(response)
    cause = f"{transfer.cannot}: {_answer_of(response)}"
    if transfer.is_upload:
        raise DownloadError(cause, _UPLOAD_REMEDY)
    remedy = "Check the address, and any password or token in it, in ~/.netrc or in the proxy's."
    if response.status_code not in (httpx.codes.FORBIDDEN, httpx.codes.NOT_FOUND, httpx.codes.GONE):
        raise DownloadError(cause, remedy)
    missing = NotFoundError(cause, remedy)
    # So answers S3, among others, to whoever may not list its files.
    if response.status_code == httpx.codes.FORBIDDEN:
        missing.doubt = f"{_answer_of(response)}, which may also mean a wrong password"
    raise missing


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
    return connections.proxy_for(url.scheme, url.host, url.port or (443 if url.scheme == "https" else 80))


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
