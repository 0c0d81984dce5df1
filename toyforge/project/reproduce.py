"""Builds twice, with all that should not matter made different, and compares the binaries."""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.file_locks import temporary_folder
from toyforge.base.files import link_tree, sha256_of
from toyforge.base.locations import writable_cache
from toyforge.process.command import Command, Executor, command
from toyforge.process.host import Host
from toyforge.project.build import BuildResult, build
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.toolchains import ensure_toolchain, with_toolchain_named
from toyforge.toolchain.model import Toolchain

P = TypeVar("P", bound=Project)

_FIRST = {"TZ": "UTC0", "LC_ALL": "C", "USER": "first", "LOGNAME": "first"}
_SECOND = {"TZ": "LINT-14", "LC_ALL": "C.UTF-8", "USER": "second", "LOGNAME": "second"}
# A relocatable project shuts these out, so they are values that would break or change its build.
_HOSTILE = {"CC": "false", "CXX": "false", "CXXFLAGS": "-O1", "LDFLAGS": "-s", "LD_LIBRARY_PATH": "/nowhere"}
_LONG_AGO = 1_000_000_000


@dataclass(frozen=True)
class Comparison:
    program: str
    sha256: str
    difference: str
    """Empty if the two are identical."""


class _AnotherUser(Host):
    """Commands see another user and group id. A user namespace needs no root, and leaves the files ours."""

    UNSHARE = ("unshare", "--map-user=4321", "--map-group=4321")

    def stream(self, command: Command, on_line: Callable[[str], None]) -> int:
        return super().stream(replace(command, argv=(*self.UNSHARE, *command.argv)), on_line)


@contextmanager
def scratch_folder(project: Project) -> Iterator[Path]:
    """Yield a folder for throwaway builds. It is in the cache, where a toolchain can be copied by hard links."""
    project.require_buildable()
    with temporary_folder(writable_cache(project.workspace.cache), "toyforge-scratch-") as folder:
        yield folder


def unshared_copy(project: P, root: Path) -> P:
    """Return a copy of the project at `root` that shares no compile with any other."""
    return project.copy_to(root).with_settings(ccache=False, ccache_remote=None, distcc_hosts=None, precompile=False)


def build_twice(project: Project) -> list[Comparison]:
    """With the container setting, the second build runs there; so does the first, unless the project is relocatable."""
    project = with_toolchain_named(project)
    workspace = project.workspace
    toolchain = ensure_toolchain(workspace)
    with scratch_folder(project) as scratch:
        first = unshared_copy(project, scratch / "one")
        second = unshared_copy(project, scratch / ("another place" if project.is_relocatable else "elsewhere") / "two")
        second = second.with_settings(jobs=project.jobs + 1)
        for path in second.workspace.root.rglob("*"):
            os.utime(path, (_LONG_AGO, _LONG_AGO), follow_symlinks=False)
        if project.is_relocatable:
            first = first.with_settings(container=False)
            if not workspace.settings.container and toolchain.manifest.kind != "external":
                second = _with_moved_toolchain(second, toolchain, scratch / "other cache")
        console.say("First build", "bold")
        one = _build(first, _FIRST, umask=0o022)
        console.say("Second build: other paths, user, times, time zone, locale, umask and jobs", "bold")
        variables = _SECOND | _HOSTILE if project.is_relocatable else _SECOND
        two = _build(second, variables, 0o077, None if workspace.settings.container else _another_user())
        if not one.outputs:
            raise ToyforgeError("the build makes no program or library, so there is nothing to compare")
        return [
            Comparison(name, sha256_of(path), _difference(toolchain, one, two, name))
            for name, path in one.outputs.items()
        ]


def _with_moved_toolchain(project: P, toolchain: Toolchain, cache: Path) -> P:
    link_tree(toolchain.prefix, cache / "toolchain")
    workspace = replace(project.workspace, cache=cache).with_settings(toolchain=str(cache / "toolchain"))
    return replace(project, workspace=workspace)


def _another_user() -> Executor | None:
    if shutil.which("unshare") and not Host().capture(Command((*_AnotherUser.UNSHARE, "true"))).status:
        return _AnotherUser()
    console.warn("`unshare` cannot make a user namespace here, so only the user's name differs, and not the id")
    return None


def _build(project: Project, variables: dict[str, str], umask: int, executor: Executor | None = None) -> BuildResult:
    previous = os.umask(umask)
    try:
        with open_environment(project) as usual:
            varied = replace(usual, executor=executor or usual.executor, environment={**usual.environment, **variables})
            return build(project, varied, project.targets())
    finally:
        os.umask(previous)


def _difference(toolchain: Toolchain, one: BuildResult, two: BuildResult, name: str) -> str:
    if name not in two.outputs:
        return "the second build did not make it"
    if sha256_of(one.outputs[name]) == sha256_of(two.outputs[name]):
        return ""
    first, second = (_sections(toolchain, each.outputs[name]) for each in (one, two))
    differing = [section for section in first | second if first.get(section) != second.get(section)]
    objects = sorted({target for target, _ in _objects(one.tree) - _objects(two.tree)})
    cause = f"objects {', '.join(objects)}" if objects else "no object, so the link is the cause"
    return f"sections {', '.join(differing)}; {cause}" if differing else cause


def _objects(tree: Path) -> set[tuple[str, str]]:
    """Return each object file's target and hash. A precompiled header is no object, though it may be named as one."""
    files = ((folder, path) for folder in tree.glob("**/CMakeFiles/*.dir") for path in folder.rglob("*.o"))
    return {(folder.stem, sha256_of(path)) for folder, path in files if _is_elf(path)}


def _sections(toolchain: Toolchain, path: Path) -> dict[str, bytes]:
    """Return the contents of a program's sections, or nothing where llvm-readobj cannot tell."""
    if not (_is_elf(path) and (readobj := shutil.which("llvm-readobj", path=toolchain.search_path))):
        return {}
    listing = Host().capture(command(readobj, "--sections", "--elf-output-style=JSON", path))
    headers = [] if listing.status else [each["Section"] for each in json.loads(listing.stdout)[0]["Sections"]]
    content = path.read_bytes()
    return {each["Name"]["Name"]: content[each["Offset"] : each["Offset"] + each["Size"]] for each in headers}


def _is_elf(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"
