"""Verified downloads that go on where they stopped."""

import re
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from urllib.parse import unquote, urlsplit

from toyforge.base import console
from toyforge.base.addresses import is_url, without_secrets
from toyforge.base.errors import ChecksumError, UsageError
from toyforge.base.file_locks import locked
from toyforge.base.files import sha256_of
from toyforge.base.paths import absolute


def local_path(location: str) -> Path | None:
    """Return the path that a location names, plainly or as a file:// URL; None for any other URL."""
    if location.startswith("file://"):
        return Path(unquote(urlsplit(location).path))
    return None if is_url(location) else absolute(location)


def checked_sha256(text: str) -> str:
    if not re.fullmatch("[0-9a-fA-F]{64}", text):
        raise UsageError(f"--sha256 takes 64 hexadecimal digits, not `{text}`", "`sha256sum FILE` prints them.")
    return text.lower()


def fetch(location: str, sha256: str, folder: Path) -> Path:
    """Return a local file with this hash: `location` itself, or its download in `folder`."""
    if is_url(location):
        path = folder / sha256
        with locked(folder, "downloading"):
            actual = complete(path, sha256, lambda partial: download(location, partial))
    else:
        path = absolute(location)
        if not path.is_file():
            raise UsageError(f"there is no file {path}")
        actual = sha256_of(path)
    if actual != sha256:
        raise ChecksumError(
            f"{without_secrets(location)} has SHA-256 {actual}, not {sha256}",
            "If it is another file on purpose, give its own hash with --sha256.",
        )
    return path


def complete(target: Path, sha256: str, add_rest: Callable[[Path], None]) -> str:
    """Make `target` from a partial file that `add_rest` finishes. Return its hash; only the right one is kept."""
    if target.exists() and sha256_of(target) == sha256:
        return sha256
    partial = target.with_name(f"{target.name}.part")
    resumed = partial.exists()
    add_rest(partial)
    if (actual := sha256_of(partial)) == sha256:
        partial.replace(target)
        return actual
    partial.unlink()
    # The first part may have come from another server, or have been damaged by a crash.
    return complete(target, sha256, add_rest) if resumed else actual


def download(url: str, target: Path) -> None:
    """Add to `target` whatever it lacks of `url`, and show the progress."""
    from toyforge.base import network

    name = Path(network.checked_url(url, "the address to download").path).name
    console.say(f"Downloading {name}" + (f", from {console.size(target.stat().st_size)} on" if target.exists() else ""))
    with closing(network.Session()) as session, console.progress("Downloading") as meter:
        session.download(url, target, lambda done, total: meter.update(done, total, console.size(done)))


def upload(source: Path, url: str) -> None:
    """PUT the file at `url`, and show the progress."""
    from toyforge.base import network

    with closing(network.Session()) as session, console.progress("Uploading") as meter:
        session.upload(source, url, lambda done, total: meter.update(done, total, console.size(done)))
