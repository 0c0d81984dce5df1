"""Builds twice, with all that should not matter made different, and compares the binaries."""

import os
import shutil
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from toyforge.base import console
from toyforge.base.files import link_tree, sha256_of
from toyforge.base.workspace import Workspace
from toyforge.execution.command import Command, Executor
from toyforge.execution.host import Host
from toyforge.toolchain import select
from toyforge.workflows.build import Built, build_chapters
from toyforge.workflows.scratch import copy_project, scratch_folder
from toyforge.workflows.site import open_site

_FIRST = {"TZ": "UTC0", "LC_ALL": "C", "USER": "first", "LOGNAME": "first"}
_SECOND = {"TZ": "LINT-14", "LC_ALL": "C.UTF-8", "USER": "second", "LOGNAME": "second"}
# These must not get through, so they are values that would break or change the build.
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


def reproduce(workspace: Workspace, chapters: Sequence[int]) -> list[Comparison]:
    """With the container setting, the second build runs there."""
    toolchain = select.ensure(workspace)
    with scratch_folder(workspace) as scratch:
        first = copy_project(workspace, scratch / "one").with_settings(container=False)
        second = copy_project(workspace, scratch / "another place" / "two").with_settings(jobs=workspace.jobs + 1)
        for path in second.toy.rglob("*"):
            os.utime(path, (_LONG_AGO, _LONG_AGO))
        if not second.settings.container and toolchain.manifest.kind != "external":
            link_tree(toolchain.prefix, scratch / "other cache" / "toolchain")
            moved = second.with_settings(toolchain=str(scratch / "other cache" / "toolchain"))
            second = replace(moved, cache=scratch / "other cache")
        console.say("First build", "bold")
        one = _build(first, chapters, _FIRST, umask=0o022)
        console.say("Second build: other paths, user, times, time zone, locale, umask, jobs and flags", "bold")
        executor = None if second.settings.container else _another_user()
        two = _build(second, chapters, _SECOND | _HOSTILE, umask=0o077, executor=executor)
        return [
            Comparison(f"toyc-ch{number}", sha256_of(one.compiler(number)), _difference(one, two, number))
            for number in chapters
        ]


def _another_user() -> Executor | None:
    if shutil.which("unshare") and not Host().capture(Command((*_AnotherUser.UNSHARE, "true"))).status:
        return _AnotherUser()
    console.warn("`unshare` cannot make a user namespace here, so only the user's name differs, and not the id")
    return None


def _build(
    workspace: Workspace,
    chapters: Sequence[int],
    variables: dict[str, str],
    umask: int,
    executor: Executor | None = None,
) -> Built:
    previous = os.umask(umask)
    try:
        with open_site(workspace) as site:
            varied = replace(site, executor=executor or site.executor, environment={**site.environment, **variables})
            return build_chapters(varied, chapters)
    finally:
        os.umask(previous)


def _difference(one: Built, two: Built, chapter: int) -> str:
    first, second = one.compiler(chapter).read_bytes(), two.compiler(chapter).read_bytes()
    if first == second:
        return ""
    sections = _sections(first), _sections(second)
    differing = [name for name in sections[0] | sections[1] if sections[0].get(name) != sections[1].get(name)]
    objects = sorted(_objects(one.tree).items() - _objects(two.tree).items())
    cause = f"objects {', '.join(name for name, _ in objects)}" if objects else "no object, so the link is the cause"
    return f"sections {', '.join(differing) or 'none, only headers'}; {cause}"


def _objects(tree: Path) -> dict[str, str]:
    targets = tree.glob("CMakeFiles/*-ch[0-9]*.dir")
    return {target.stem: sha256_of(path) for target in targets for path in target.rglob("*.o")}


def _sections(elf: bytes) -> dict[str, bytes]:
    """Return the contents of a 64-bit, little-endian ELF file's sections."""
    (table,) = struct.unpack_from("<Q", elf, 0x28)
    entry_size, count, names_index = struct.unpack_from("<3H", elf, 0x3A)
    headers = [struct.unpack_from("<I20xQQ", elf, table + index * entry_size) for index in range(count)]
    names = headers[names_index][1]
    return {
        elf[names + name : elf.index(0, names + name)].decode(): elf[start : start + size]
        for name, start, size in headers
    }
