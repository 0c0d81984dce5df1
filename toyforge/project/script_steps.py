"""The build steps that run a command of the project's own, and do not tell ninja which files it has read."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from toyforge.base.files import sha256_of
from toyforge.project import sources
from toyforge.project.ninja_graph import Edge, files_behind, logged_steps, read_edges
from toyforge.project.shell import Call, calls_in_line, text_of_script

_EXTERNAL_PROJECT_STAMP = re.compile(r".*/.+-(mkdir|download|update|patch|configure|build|install|test)")
# A variable may hold any path, and a build tree lies three folders below the project.
_LEADS_ANYWHERE = re.compile(r"\$|\.\./\.\./\.\.")


def readers_of(
    changed: Collection[Path], steps: Collection[Edge], files: Collection[Path], root: Path, tree: Path
) -> set[Edge]:
    """Return the steps that may read one of the changed files. `files` are all of the project's.

    A program that is told any path in the project may go on to read every file there. A command such as `cp`, and a
    step of ExternalProject, keep to the files and folders that they name. TableGen reads what `.td` files include.
    """

    @cache
    def may_be_included() -> bool:
        records = b"".join(file.read_bytes() for file in files if file.suffix == ".td" and file.is_file())
        return any(path.suffix == ".td" or os.fsencode(f'{path.name}"') in records for path in changed)

    def may_read(step: Edge) -> bool:
        calls = calls_in_line(step.script, tree)
        programs = [call.program.name for call in calls if not call.is_chore]
        if programs and all(name.endswith("tblgen") for name in programs):
            return may_be_included() or any(path.name in step.script for path in changed)
        named = tuple(_named_paths(step, calls, root, tree))
        keeps_to_its_names = not programs or _is_of_an_external_project(step, calls)
        return any(str(path).startswith(named) for path in (changed if keeps_to_its_names else (*changed, *files)))

    return set(filter(may_read, steps))


def rerun_generators(tree: Path, targets: Sequence[str], run_ninja: Callable[[Sequence[str]], list[str]]) -> list[str]:
    """Run the forgotten steps that generate code ahead of the rest, and return ninja's messages.

    Code that comes out as it was gets its old time back, so nothing is compiled again for its sake.
    """
    edges = read_edges(tree)
    generated = [name for name, edge in edges.items() if edge.command and edge.is_opaque]
    generated = [name for name in generated if sources.is_source(tree / name) and (tree / name).is_file()]
    if not generated:
        return []
    needed = {edges.get(name) for name in files_behind(tree, targets, with_order_only=True)}
    logged = {step.output for step in logged_steps(tree)}
    due = [name for name in generated if edges[name] in needed and edges[name].output not in logged]
    # The output of a custom target never exists, so ninja would only run it a second time.
    due = [name for name in due if (tree / edges[name].output).exists()]
    with _times_kept({tree / name for name in due}):
        return run_ninja(sorted({edges[name].output for name in due})) if due else []


@contextmanager
def _times_kept(files: Collection[Path]) -> Iterator[None]:
    before = {file: (sha256_of(file), file.stat()) for file in files if not file.is_symlink()}
    yield
    for file, (sha256, status) in before.items():
        if file.is_file() and sha256_of(file) == sha256:
            os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def _named_paths(step: Edge, calls: Sequence[Call], root: Path, tree: Path) -> Iterator[str]:
    """Yield how each path under `root` begins that is in the command, or in a script or link that it names."""
    in_tree = [file for call in calls for file in call.files if file.is_relative_to(tree)]
    # A program that the project builds may have any path compiled in.
    runs_a_built_program = any(call.program in in_tree and not text_of_script(call.program) for call in calls)
    if runs_a_built_program or _LEADS_ANYWHERE.search(step.script):
        yield str(root)
    texts = [step.script.replace("\\", ""), *map(os.path.realpath, in_tree), *map(text_of_script, in_tree)]
    for found in re.findall(rf"{re.escape(str(root))}[\w./+-]*", "\n".join(texts)):
        yield os.path.normpath(found)


def _is_of_an_external_project(step: Edge, calls: Sequence[Call]) -> bool:
    return bool(_EXTERNAL_PROJECT_STAMP.fullmatch(step.output)) and calls[-1].verb == "touch"
