"""Gives a project its own pin: writes toyforge.yaml, or adds to it, and locks it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from toyforge.base import console, documents, download, settings
from toyforge.base.errors import UsageError
from toyforge.base.files import sha256_of, write_if_changed
from toyforge.base.paths import absolute
from toyforge.base.secrets import without_secrets
from toyforge.base.settings import Settings
from toyforge.base.workspace import Workspace
from toyforge.toolchain.model import PINNED
from toyforge.toolchain.pinned.lock import ProjectLock, changing_lock
from toyforge.toolchain.pinned.locking import make_lock
from toyforge.toolchain.pins import Pins, load_pins
from toyforge.toolchain.source import git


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
        values = _new_values(workspace, stored, request)
        text = settings.edited(file, values) if values else file.read_bytes()
        new = documents.convert(values, Settings, str(file))
        pinned = workspace.with_settings(llvm=new.llvm or stored.llvm, packages=new.packages or stored.packages)
        lock = make_lock(pinned, platforms)
        write_if_changed(file, text)
        if lock != documents.read_or_none(workspace.lock_file, ProjectLock):
            documents.write_json(workspace.lock_file, lock)
    if above:
        console.warn(f"the project has its own settings now, so {above} no longer applies to it")
    return lock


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
        values["toolchain_store"] = _for_the_file(workspace, request.store, "TOYFORGE_TOOLCHAIN_STORE can hold them")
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
        repository = str(absolute(repository)) if ":" not in repository else repository
        return _commit(workspace, git.Commit(repository, git.resolve(repository, request.commit)))
    if not stored.toolchain and (submodule := git.llvm_submodule(workspace.root)):
        console.say("Pinning the commit of the project's LLVM submodule; `--llvm VERSION` would pin a prebuilt release")
        is_relative = submodule.repository.startswith(".")
        return _commit(workspace, replace(submodule, repository=pins.source.repository) if is_relative else submodule)
    if (name := stored.toolchain or pins.default) not in pins.prebuilt:
        remedy = "Say what to pin, with --llvm, --commit or --source."
        raise UsageError(f"{workspace.settings_file} selects the toolchain {name}, which cannot be locked", remedy)
    return {"version": pins.prebuilt[name]}


def _commit(workspace: Workspace, commit: git.Commit) -> dict[str, str]:
    repository = _for_the_file(workspace, commit.repository, "git's credential helper can hold them")
    return {"repository": repository, "commit": commit.id}


def _archive(workspace: Workspace, request: Request) -> dict[str, str]:
    if not request.source or (download.is_url(request.source) and not request.sha256):
        raise UsageError("--source and --sha256 go together", "Only for a local file is the hash found out.")
    sha256 = download.checked_sha256(request.sha256) if request.sha256 else sha256_of(absolute(request.source))
    return {"source": _for_the_file(workspace, request.source, "download the archive yourself"), "sha256": sha256}


def _for_the_file(workspace: Workspace, address: str, hint: str) -> str:
    """The file gets committed: so no secret, and a path that holds in any clone where there is one."""
    if address.startswith(("http://", "https://")):
        if without_secrets(address) != address:
            console.warn(f"the credentials of {address} are left out of {settings.FILE_NAME}; {hint}")
        return without_secrets(address)
    if ":" in address.partition("/")[0]:
        return address
    path = absolute(address)
    return os.path.relpath(path, workspace.root) if path.is_relative_to(workspace.root) else str(path)
