"""Verified downloads that go on where they stopped."""

import os
import re
import ssl
from pathlib import Path
from urllib.parse import urlsplit

from toyforge.base import console
from toyforge.base.errors import ChecksumError, DownloadError, UsageError
from toyforge.base.files import locked, sha256_of

_ATTEMPTS = 4
_REMEDY = "Check the address, the network, HTTPS_PROXY and SSL_CERT_FILE. The next run resumes the download."


def is_url(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def without_secrets(location: str) -> str:
    """Return a location that is safe to print: a mirror's address may carry a password or a token."""
    return re.sub(r"(?<=://)[^/@]*@|\?.*", "", location) if is_url(location) else location


def checked_sha256(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{64}", text):
        raise UsageError(f"--sha256 takes 64 hexadecimal digits, not `{text}`", "`sha256sum FILE` prints them.")
    return text.lower()


def fetch(location: str, sha256: str, folder: Path) -> Path:
    """Return a local file with this hash: `location` itself, or its download in `folder`."""
    if not is_url(location):
        path = Path(location).expanduser()
        if not path.is_file():
            raise UsageError(f"there is no file {path}")
        _verify(path, sha256, location)
        return path
    target = folder / sha256
    with locked(folder, "downloading"):
        if not (target.exists() and sha256_of(target) == sha256):
            partial = target.with_suffix(".part")
            resumed = partial.exists()
            download(location, partial)
            if resumed and sha256_of(partial) != sha256:
                # The first part may have come from another server, or have been damaged by a crash.
                partial.unlink()
                download(location, partial)
            try:
                _verify(partial, sha256, location)
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)
    return target


def download(url: str, target: Path) -> None:
    """Add to `target` whatever it lacks of `url`."""
    import httpx

    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            _append(url, target)
            return
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            was_cut = isinstance(error, httpx.RemoteProtocolError | httpx.ReadError | httpx.ReadTimeout)
            if not (was_cut and attempts_left):
                raise DownloadError(f"cannot download {without_secrets(url)}: {error}", _REMEDY) from None


def _append(url: str, target: Path) -> None:
    import httpx

    done = target.stat().st_size if target.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    trust = ssl.create_default_context()
    with httpx.stream("GET", url, headers=headers, follow_redirects=True, timeout=60, verify=trust) as response:
        if response.status_code == httpx.codes.REQUESTED_RANGE_NOT_SATISFIABLE:
            return
        if not response.is_success:
            answer = f"{response.status_code} {response.reason_phrase}"
            raise DownloadError(f"cannot download {without_secrets(url)}: the server answered {answer}", _REMEDY)
        if response.status_code != httpx.codes.PARTIAL_CONTENT:
            done = 0
        total = done + int(response.headers.get("Content-Length", 0))
        title = f"Downloading {Path(urlsplit(url).path).name}"
        console.say(title + (f", from {console.size(done)} on" if done else ""))
        with target.open("ab" if done else "wb", buffering=0) as file, console.progress("Downloading") as meter:
            for chunk in response.iter_raw():
                done += file.write(chunk)
                meter.update(done, total, console.size(done))
            os.fsync(file.fileno())


def _verify(path: Path, sha256: str, location: str) -> None:
    if (actual := sha256_of(path)) != sha256:
        raise ChecksumError(
            f"{without_secrets(location)} has SHA-256 {actual}, not {sha256}",
            "If it is another file on purpose, give its own hash with --sha256.",
        )
