"""Finds the outputs that a change has made stale, where ninja would see no reason to make them again."""

import os
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from toyforge.precompile import lookups
from toyforge.project import script_steps, sources
from toyforge.project.ninja_graph import Edge, forget, read_edges


@dataclass(frozen=True)
class Changes:
    changed: Collection[Path] = ()
    """The files that are new, or have other contents."""
    gone: Collection[str] = ()
    """The files that were removed, by their paths within the project."""
    unseen: Collection[Path] = ()
    """The files and folders that may have changed although their time stamps do not show it."""
    new_names: set[str] = field(default_factory=set)
    """The last part of the path of each file that has come or gone."""


@dataclass(frozen=True)
class Outputs:
    """What one tree has made. The project's own files are never touched."""

    root: Path
    tree: Path
    files: Collection[Path]
    """All of the project's."""
    list_dependencies: Callable[[], str]
    """Returns what `ninja -t deps` prints."""

    def forget_those_affected_by(self, changes: Changes) -> None:
        edges = read_edges(self.tree)
        if any(path.is_dir() for path in changes.changed):
            # A link leads to another folder, and so any file may be another.
            forget(self.tree, edges)
            return
        changed = [*changes.changed, *(self.root / name for name in changes.gone)]
        # The output of a custom target never exists, and ninja runs that every time.
        made = {self.tree / name: edge for name, edge in edges.items() if changed and edge.is_opaque}
        made = {path: edge for path, edge in made.items() if path.exists()}
        stale = script_steps.readers_of(changed, set(made.values()), self.files, self.root, self.tree)
        may_be_embedded = bool(changed) and _any_embeds_files([*self.files, *made])
        if changes.unseen or changes.new_names or may_be_embedded:
            reads = self._reads(edges)
            suspects = self._suspects(set().union(*reads.values()), changes, may_be_embedded)
            stale.update(edge for edge, names in reads.items() if not suspects.isdisjoint(names))
        forget(self.tree, {output for output, edge in edges.items() if edge in stale})

    def _reads(self, edges: dict[str, Edge]) -> dict[Edge, set[str]]:
        reads = {edge: set(edge.reads) for edge in edges.values()}
        for entry in self.list_dependencies().split("\n\n") if edges else ():
            heading, *names = entry.split("\n    ")
            if edge := edges.get(heading.rpartition(": #deps")[0]):
                reads[edge].update(names)
        return reads

    def _suspects(self, read: set[str], changes: Changes, may_be_embedded: bool) -> set[str]:
        """Return those of the files that were read which have changed, may now be hidden, or ask for another file."""
        unseen, unseen_names = set(map(os.path.realpath, changes.unseen)), {path.name for path in changes.unseen}

        def is_suspect(name: str) -> bool:
            path = self.tree / name
            if path.name in changes.new_names or (path.name in unseen_names and os.path.realpath(path) in unseen):
                return True
            is_own = path.is_relative_to(self.root) or path.is_relative_to(self.tree)
            if not (changes.new_names or (is_own and may_be_embedded)) or not _may_be_code(path):
                return False
            text = path.read_bytes()
            if not changes.new_names:
                return lookups.embeds_files(text)
            probed = {probe.rpartition("/")[2] for probe in lookups.probed_names(text)}
            return not probed.isdisjoint(changes.new_names) or (is_own and lookups.has_untraceable_lookups(text))

        return set(filter(is_suspect, read))


def _any_embeds_files(paths: Iterable[Path]) -> bool:
    """Few projects do, and this is much quicker than to list what every compile has read."""
    code = (path for path in paths if sources.is_source(path) and path.is_file() and os.access(path, os.R_OK))
    return any(lookups.embeds_files(path.read_bytes()) for path in code)


def _may_be_code(path: Path) -> bool:
    """The standard library's headers have no suffix, and neither have programs."""
    is_text = sources.is_source(path) or (not path.suffix and not os.access(path, os.X_OK))
    return is_text and path.is_file()
