"""What a build does more when its release is toyforge's choice, and may turn out not to fit."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import BuildError
from toyforge.project.ninja_graph import files_behind, read_edges

_MOST_SOURCES = 4
_OWN_HEADER_IS_MISSING = re.compile(r"'(?!mlir|llvm).*' file not found|'.*\.inc' file not found")


@dataclass(frozen=True)
class Trial:
    doubtful_sources: Sequence[Path]
    on_success: Callable[[Path], None]
    """Called with the tree, once all of the project has been built."""

    def compile_doubtful_sources(
        self, tree: Path, targets: Sequence[str], ninja: Callable[[Sequence[str]], list[str]]
    ) -> list[str]:
        """Compile them ahead of the rest, so that a wrong release fails within seconds. Return ninja's messages."""
        if not self.doubtful_sources:
            return []
        edges = read_edges(tree)
        wanted = (edges[name] for name in files_behind(tree, targets) if name.endswith(".o") and name in edges)
        objects = {tree / edge.reads[0]: edge.output for edge in wanted if edge.reads}
        first = [objects[source] for source in self.doubtful_sources if source in objects][:_MOST_SOURCES]
        try:
            return ninja(first) if first else []
        except BuildError as error:
            # Many projects do not say which generated headers a source needs, and build only in ninja's usual order.
            if any(_OWN_HEADER_IS_MISSING.match(each.message) for each in error.first_errors):
                return []
            raise
