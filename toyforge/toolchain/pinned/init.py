"""Gives a project its own pin: writes toyforge.yaml, or adds to it, and locks it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from toyforge.base import addresses, console, documents, download, settings
from toyforge.base.addresses import shareable
from toyforge.base.errors import UsageError
from toyforge.base.files import sha256_of, write_if_changed
from toyforge.base.paths import absolute
from toyforge.base.settings import Settings
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import PINNED
from toyforge.toolchain.names import spelled
from toyforge.toolchain.pinned import submodule
from toyforge.toolchain.pinned.lock import changing_lock, write_lock
from toyforge.toolchain.pinned.locking import make_lock
from toyforge.toolchain.pinned.records import ProjectLock
from toyforge.toolchain.pinned.salvage import salvage
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.source import git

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

    @property
    def names_llvm(self) -> bool:
        return any((self.version, self.repository, self.commit, self.source, self.sha256))


def init(workspace: Workspace, request: Request, platforms: Sequence[str]) -> ProjectLock:
    """Write both files, or if the pin cannot be locked, neither."""
    if workspace.data == workspace.root:
        raise UsageError("this is toyforge itself, whose pins are in llvm/toolchains.yaml", "Run this in your project.")
    above, workspace = workspace.settings_above, replace(workspace, settings_above=None)
    file = workspace.settings_file
    with changing_lock(workspace):
        stored = settings.load(file, {}, {})
        request = _checked(request)
        values = _new_values(workspace, stored, request if stored.llvm else _as_locked(workspace, stored, request))
        text = settings.edited(file, values) if values else file.read_bytes()
        new = documents.convert(values, Settings, str(file))
        pinned = workspace.with_settings(llvm=new.llvm or stored.llvm, packages=new.packages or stored.packages)
        lock = make_lock(pinned, platforms)
        write_if_changed(file, text)
        write_lock(workspace, lock)
    if above:
        console.warn(f"the project has its own settings now, so {above} no longer applies to it")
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


def _as_locked(workspace: Workspace, stored: Settings, request: Request) -> Request:
    """Where the settings have lost their pin and the lock still has it, that is the default."""
    locked = salvage(workspace.lock_file)
    if request.names_llvm or not (locked.versions or locked.sources):
        return request
    if locked.sources or len(locked.versions) > 1:
        raise UsageError(
            f"{workspace.lock_file} pins {' or '.join(locked.versions + locked.sources)}, and there is no `llvm:`",
            f"Restore {settings.FILE_NAME} with git, or say what to pin, with --llvm, --commit or --source.",
        )
    packages = request.packages if stored.packages else tuple(dict.fromkeys((*locked.specs, *request.packages)))
    return replace(request, version=locked.versions[0], packages=packages)


def _new_values(workspace: Workspace, stored: Settings, request: Request) -> dict[str, Any]:
    """Return the keys to set in the file, which has `stored`."""
    file = workspace.settings_file
    for key, is_given in (("llvm", request.names_llvm), ("packages", request.packages)):
        if is_given and getattr(stored, key):
            raise UsageError(f"{file} has `{key}:` already", "Edit it there, and run `toyforge toolchain-lock`.")
    values: dict[str, Any] = {}
    if not stored.llvm:
        values["llvm"] = _llvm(workspace, load_pins(workspace), stored, request)
        if stored.toolchain:
            values["toolchain"] = PINNED
    if request.packages:
        values["packages"] = list(request.packages)
    if request.store:
        values["toolchain_store"] = _for_the_file(workspace, request.store, _STORE_HINT)
    if not file.exists():
        values["project"] = {}
    return values


def _llvm(workspace: Workspace, pins: Pins, stored: Settings, request: Request) -> dict[str, str]:
    if sum(map(bool, (request.version, request.repository or request.commit, request.source or request.sha256))) > 1:
        raise UsageError("--llvm, --commit and --source each name the LLVM", "Give one of them.")
    if request.version:
        return {"version": request.version}
    if request.source or request.sha256:
        return _archive(workspace, request)
    if request.repository or request.commit:
        if not request.commit:
            raise UsageError("--repository needs --commit", "That takes a commit, a tag or a branch.")
        repository = request.repository or pins.source.repository
        is_remote = addresses.is_url(repository) or addresses.is_for_ssh(repository)
        repository = repository if is_remote else str(absolute(repository))
        return _commit(workspace, git.Commit(repository, git.resolve(repository, request.commit)))
    if not stored.toolchain and (commit := git.llvm_submodule(workspace.root)):
        console.say("Pinning the commit of the project's LLVM submodule; `--llvm VERSION` would pin a prebuilt release")
        url = addresses.repository(submodule.resolved(workspace.root, commit.repository), "the LLVM submodule's URL")
        return _commit(workspace, replace(commit, repository=url))
    if (name := spelled(pins, stored.toolchain or pins.default)) not in pins.prebuilt:
        remedy = "Say what to pin, with --llvm, --commit or --source."
        raise UsageError(f"{workspace.settings_file} selects the toolchain {name}, which cannot be locked", remedy)
    return {"version": pins.prebuilt[name]}


def _commit(workspace: Workspace, commit: git.Commit) -> dict[str, str]:
    repository = commit.repository
    if not addresses.is_for_ssh(repository):
        repository = _for_the_file(workspace, repository, "git's credential helper can hold them")
    return {"repository": repository, "commit": commit.id}


def _archive(workspace: Workspace, request: Request) -> dict[str, str]:
    if not request.source or (addresses.is_url(request.source) and not request.sha256):
        raise UsageError("--source and --sha256 go together", "Only for a local file is the hash found out.")
    sha256 = download.checked_sha256(request.sha256) if request.sha256 else sha256_of(absolute(request.source))
    return {"source": _for_the_file(workspace, request.source, "download the archive yourself"), "sha256": sha256}


def _for_the_file(workspace: Workspace, address: str, hint: str) -> str:
    """The file gets committed: so no secret, and a path that holds in any clone where there is one."""
    if addresses.is_url(address):
        if shareable(address) != address:
            console.warn(f"the credentials of {address} are left out of {settings.FILE_NAME}; {hint}")
        return shareable(address)
    path = absolute(address)
    if not path.is_relative_to(workspace.root):
        return str(path)
    relative = os.path.relpath(path, workspace.root)
    return f"./{relative}" if set(relative) & set(":@?") else relative
