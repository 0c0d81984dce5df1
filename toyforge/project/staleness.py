"""Finds the outputs that a change has made stale, where ninja would see no reason to make them again."""

import os
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path

from toyforge.precompile import lookups
from toyforge.project import sources
from toyforge.project.ninja_graph import Edge, forget, read_edges


@dataclass(frozen=True)
class Changes:
    changed: Collection[Path] = ()
    """The files that are new, or have other contents."""
    unseen: Collection[Path] = ()
    """Those files and folders whose time stamps do not show it."""
    new_names: set[str] = field(default_factory=set)
    """The last part of the path of each file that has come or gone."""


@dataclass(frozen=True)
class Outputs:
    """What one tree has made. The project's own files are never touched."""

    root: Path
    tree: Path
    list_dependencies: Callable[[], str]
    """Returns what `ninja -t deps` prints."""

    def forget_those_affected_by(self, changes: Changes) -> None:
        edges = read_edges(self.tree)
        if any(path.is_dir() for path in changes.changed):
            # A link leads to another folder, and so any file may be another.
            forget(self.tree, edges)
            return
        has_other_data = any(sources.may_feed_a_script(path, self.root) for path in changes.changed)
        stale = {edge for edge in set(edges.values()) if self._may_read_unlisted(edge, changes, has_other_data)}
        if changes.unseen or changes.new_names or has_other_data:
            reads = self._reads(edges)
            suspects = self._suspects(set().union(*reads.values()), changes, has_other_data)
            stale.update(edge for edge, names in reads.items() if not suspects.isdisjoint(names))
        forget(self.tree, {output for output, edge in edges.items() if edge in stale})

    def _may_read_unlisted(self, edge: Edge, changes: Changes, has_other_data: bool) -> bool:
        """A script that is led into the project's folder may read more there than the project declares."""
        unquoted = edge.script.replace("\\", "")
        if not edge.is_opaque or str(self.root) not in unquoted.replace(str(self.tree), ""):
            return False
        folders = {folder for path in changes.changed for folder in path.parents if self.root in folder.parents}
        names_a_folder = any(re.search(rf'[ "]{re.escape(str(each))}/?([ "*]|\.? |$)', unquoted) for each in folders)
        return has_other_data or names_a_folder or any(path.name in unquoted for path in changes.changed)

    def _reads(self, edges: dict[str, Edge]) -> dict[Edge, set[str]]:
        reads = {edge: set(edge.reads) for edge in edges.values()}
        for entry in self.list_dependencies().split("\n\n") if edges else ():
            heading, *names = entry.split("\n    ")
            if edge := edges.get(heading.rpartition(": #deps")[0]):
                reads[edge].update(names)
        return reads

    def _suspects(self, read: set[str], changes: Changes, has_other_data: bool) -> set[str]:
        """Return those of the files that were read which have changed, may now be hidden, or ask for a new file."""
        unseen, unseen_names = set(map(os.path.realpath, changes.unseen)), {path.name for path in changes.unseen}

        def is_suspect(name: str) -> bool:
            path = self.tree / name
            if path.name in changes.new_names or (path.name in unseen_names and os.path.realpath(path) in unseen):
                return True
            is_own = path.is_relative_to(self.root) or path.is_relative_to(self.tree)
            if not (changes.new_names or (is_own and has_other_data)) or not _may_be_code(path):
                return False
            text = path.read_bytes()
            probed = {probe.rpartition("/")[2] for probe in lookups.probed_names(text)}
            return not probed.isdisjoint(changes.new_names) or (is_own and lookups.has_untraceable_lookups(text))

        return set(filter(is_suspect, read))


def _may_be_code(path: Path) -> bool:
    """The standard library's headers have no suffix, and neither have programs."""
    is_text = sources.is_source(path) or (not path.suffix and not os.access(path, os.X_OK))
    return is_text and path.is_file()
