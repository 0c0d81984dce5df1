"""Gives a project its own pin: writes toyforge.yaml, or adds to it, and locks it."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from toyforge.base import addresses, console, documents, download, settings
from toyforge.base.errors import UsageError
from toyforge.base.files import sha256_of, write_if_changed
from toyforge.base.paths import absolute
from toyforge.base.settings import Settings
from toyforge.toolchain.builtin_pin import BuiltinRelease
from toyforge.toolchain.catalog import number_in, release_name
from toyforge.toolchain.lock import Lock
from toyforge.toolchain.model import PINNED
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.relock.lock_maker import make_lock
from toyforge.toolchain.relock.salvage import salvage
from toyforge.toolchain.site import Site
from toyforge.toolchain.source import git
from toyforge.toolchain.source.plan import Commit

_STORE_HINT = "~/.netrc or TOYFORGE_TOOLCHAIN_STORE can hold them"


@dataclass(frozen=True)
class Request:
    version: str | None = None
    repository: str | None = None
    commit: str | None = None
    """A commit, a tag or a branch."""
    source: str | None = None
    sha256: str | None = None
    packages: tuple[str, ...] = ()
    store: str | None = None
    needs: tuple[str, ...] = ()
    """What the project uses of LLVM. Only that is built of a commit."""

    @property
    def names_llvm(self) -> bool:
        return any((self.version, self.repository, self.commit, self.source, self.sha256))


def pin_project(
    site: Site, root: Path, request: Request, platforms: Sequence[str], found: Callable[[], Request]
) -> Lock:
    """Write both files into `root`, or if the pin cannot be locked, neither.

    `found` gives the LLVM that the project needs, where nothing else names one.
    """
    if site.is_checkout_at(root):
        raise UsageError("this is toyforge itself, whose pins are in llvm/toolchains.yaml", "Run this in your project.")
    file = root / settings.FILE_NAME
    project = ProjectPin(site, file)
    with project.changing_lock():
        stored, request = settings.read(file).merged({}, {}), _checked(request)
        if not stored.llvm:
            request = _as_locked(project.lock_file, stored, request)
        if not (stored.llvm or stored.toolchain or request.names_llvm):
            request = replace(found(), packages=request.packages, store=request.store, needs=request.needs)
        values = _new_values(site, file, stored, request)
        text = settings.edited(file, values) if values else file.read_bytes()
        new = documents.convert(values, Settings, str(file))
        project = replace(project, llvm=new.llvm or stored.llvm, packages=new.packages or stored.packages)
        lock = make_lock(site, project.pin(), project.lock_file, platforms, needs=request.needs)
        write_if_changed(file, text)
        project.write_lock(lock)
    return lock


def _checked(request: Request) -> Request:
    store = request.store and addresses.url_or_path(request.store, "--store")
    if store and addresses.is_url(store) and not store.startswith(("http://", "https://", "file://")):
        raise UsageError("--store is not a folder, or an http:// or https:// URL")
    return replace(
        request,
        store=store,
        source=request.source and addresses.url_or_path(request.source, "--source"),
        repository=request.repository and addresses.repository(request.repository, "--repository"),
    )


def _as_locked(lock_file: Path, stored: Settings, request: Request) -> Request:
    """Where the settings have lost their pin and the lock still has it, that is the default."""
    locked = salvage(lock_file)
    if request.names_llvm or not (locked.versions or locked.sources):
        return request
    if locked.sources or len(locked.versions) > 1:
        raise UsageError(
            f"{lock_file} pins {' or '.join(locked.versions + locked.sources)}, and there is no `llvm:`",
            f"Restore {settings.FILE_NAME} with git, or say what to pin, with --llvm, --commit or --source.",
        )
    packages = request.packages if stored.packages else tuple(dict.fromkeys((*locked.specs, *request.packages)))
    return replace(request, version=locked.versions[0], packages=packages)


def _new_values(site: Site, file: Path, stored: Settings, request: Request) -> dict[str, Any]:
    """Return the keys to set in the file, which has `stored`."""
    if request.names_llvm and stored.llvm:
        raise UsageError(f"{file} has `llvm:` already", "Edit it there, and run `toyforge toolchain-lock`.")
    values: dict[str, Any] = {}
    if not stored.llvm:
        values["llvm"] = _llvm(site, file, stored, request)
        if stored.toolchain:
            values["toolchain"] = PINNED
    if not set(request.packages) <= set(stored.packages):
        values["packages"] = list(dict.fromkeys((*stored.packages, *request.packages)))
    if request.store:
        values["toolchain_store"] = _for_the_file(file.parent, request.store, _STORE_HINT)
    if not file.exists():
        values["project"] = {}
    return values


def _llvm(site: Site, file: Path, stored: Settings, request: Request) -> dict[str, str]:
    root, catalog = file.parent, site.catalog
    if sum(map(bool, (request.version, request.repository or request.commit, request.source or request.sha256))) > 1:
        raise UsageError("--llvm, --commit and --source each name the LLVM", "Give one of them.")
    if request.version:
        return {
            "version": _version(site, release_name(request.version)) if request.version.isdigit() else request.version
        }
    if request.source or request.sha256:
        return _archive(root, request)
    if request.repository or request.commit:
        if not request.commit:
            raise UsageError("--repository needs --commit", "That takes a commit, a tag or a branch.")
        repository = request.repository or catalog.source.repository
        is_remote = addresses.is_url(repository) or addresses.is_for_ssh(repository)
        repository = repository if is_remote else str(absolute(repository))
        return _commit(root, Commit(repository, git.resolve(repository, request.commit)))
    if (name := catalog.spelled(stored.toolchain or catalog.default)) not in catalog.prebuilt and not number_in(name):
        remedy = "Say what to pin, with --llvm, --commit or --source."
        raise UsageError(f"{file} selects the toolchain {name}, which cannot be locked", remedy)
    return {"version": _version(site, name)}


def _version(site: Site, name: str) -> str:
    """Return the whole version of a prebuilt toolchain. For a major that is new here, the channel decides."""
    release = BuiltinRelease.named(site, name)
    if release.version.isdigit():
        release.lock_for_host()
    return release.version


def _commit(root: Path, commit: Commit) -> dict[str, str]:
    repository = commit.repository
    if not addresses.is_for_ssh(repository):
        repository = _for_the_file(root, repository, "git's credential helper can hold them")
    return {"repository": repository, "commit": commit.id}


def _archive(root: Path, request: Request) -> dict[str, str]:
    if not request.source or (addresses.is_url(request.source) and not request.sha256):
        raise UsageError("--source and --sha256 go together", "Only for a local file is the hash found out.")
    sha256 = download.checked_sha256(request.sha256) if request.sha256 else sha256_of(absolute(request.source))
    return {"source": _for_the_file(root, request.source, "download the archive yourself"), "sha256": sha256}


def _for_the_file(root: Path, address: str, hint: str) -> str:
    """The file gets committed: so no secret, and a path that holds in any clone where there is one."""
    if addresses.is_url(address):
        if (shareable := addresses.shareable(address)) != address:
            console.warn(f"the credentials of {address} are left out of {settings.FILE_NAME}; {hint}")
        return shareable
    path = absolute(address)
    if not path.is_relative_to(root):
        return str(path)
    relative = os.path.relpath(path, root)
    return f"./{relative}" if set(relative) & set(":@?") else relative
