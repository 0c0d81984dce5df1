"""The files of a conda channel, from its own server, a mirror or a folder."""

import shutil
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import rattler
import zstandard

from toyforge.base import addresses, documents, download, network
from toyforge.base.errors import ChecksumError, DownloadError
from toyforge.toolchain.conda.packages import LockedPackage


class Channel:
    def __init__(self, name: str, mirror: str | None) -> None:
        self._root = mirror or rattler.Channel(name).base_url
        self._name = name if mirror else ""
        # Conda's own clients have no strict checks of certificates, so a company's CA that serves them serves here.
        self._session = network.Session(lenient=True)

    def fetch_package(self, package: LockedPackage, folder: Path, on_progress: network.OnProgress) -> Path:
        """Return the package's verified archive in `folder`."""
        target = folder / package.file
        name = f"{package.subdir}/{package.file}"
        actual = download.complete(
            target, package.sha256, lambda part: self._get(name, part, on_progress, package.size)
        )
        if actual != package.sha256:
            raise ChecksumError(
                f"{package.file} does not have the SHA-256 that the lock gives",
                "Nothing was installed. Check the lock with `git diff`, and any mirror or proxy.",
                f"It has {actual}, not {package.sha256}.",
            )
        return target

    def fetch_index(self, subdir: str, folder: Path, fresh_since: float, on_progress: network.OnProgress) -> Path:
        """Return the index of one platform in `folder`, downloading it unless it is fresh."""
        target = folder / f"{documents.fingerprint([self._root, self._name, subdir])}.json"
        if target.exists() and target.stat().st_mtime >= fresh_since:
            return target
        # An index changes and has no known hash, so no part is kept from one run to the next.
        packed, draft = target.with_suffix(".zst"), target.with_suffix(".part")
        packed.unlink(missing_ok=True)
        try:
            self._get(f"{subdir}/repodata.json.zst", packed, on_progress)
            with zstandard.open(packed) as source, draft.open("wb") as file:
                shutil.copyfileobj(source, file)
        except (network.NotFoundError, zstandard.ZstdError):
            draft.unlink(missing_ok=True)
            self._get(f"{subdir}/repodata.json", draft, on_progress)
        packed.unlink(missing_ok=True)
        return draft.replace(target)

    def _get(self, name: str, target: Path, on_progress: network.OnProgress, size: int = 0) -> None:
        if self._root.startswith(("file://", "/", "./", "../", "~")):
            self._copy(name, target)
            return
        root = network.checked_url(self._root, "the setting conda_mirror")
        url = network.url_under(root, f"{self._name}/{name}".lstrip("/"))
        try:
            self._session.download(url, target, on_progress, size)
        except DownloadError as error:
            error.remedy += " TOYFORGE_CONDA_MIRROR chooses the mirror."
            raise

    def _copy(self, name: str, target: Path) -> None:
        root = url2pathname(urlsplit(self._root).path) if addresses.is_url(self._root) else self._root
        if not (source := Path(root, self._name, name).expanduser()).is_file():
            raise network.NotFoundError(f"the mirror has no file {source}", "Check TOYFORGE_CONDA_MIRROR.")
        shutil.copyfile(source, target)
