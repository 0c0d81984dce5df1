"""Measures a run of tests, and writes build/coverage/."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from toyforge.base.errors import UsageError
from toyforge.base.files import write_if_changed
from toyforge.project.coverage import folder
from toyforge.project.coverage.counts import FileCounts, read_counts
from toyforge.project.coverage.unreached import unreached
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.own_code import own_code
from toyforge.project.sources import text_of


@dataclass(frozen=True)
class Coverage:
    files: Mapping[Path, FileCounts]
    """By their paths from the top of the project."""
    unreached_operations: Sequence[str]
    unreached_passes: Sequence[str]
    page: Path

    def rows(self) -> Iterator[tuple[str, str, str]]:
        """Yield each file with its lines and functions that have run, and then the total."""
        tallies = {str(name): (each.line_tally, each.function_tally) for name, each in self.files.items()}
        for name, (lines, functions) in tallies.items():
            yield name, _share([lines]), _share([functions])
        yield "total", _share([each[0] for each in tallies.values()]), _share([each[1] for each in tallies.values()])


def prepare(project: Project) -> None:
    """Remove the last report, so that a failed build leaves none that looks current."""
    if not folder.remove(project.workspace.build):
        place = project.workspace.build / folder.NAME
        raise UsageError(f"{place} is not toyforge's report, so it is left as it is", "Move it, and run this again.")


def measure(project: Project) -> Coverage:
    """Report on all that has run since the project's last build."""
    with open_environment(project) as environment:
        tree, root = project.tree(environment), project.code_root.resolve()
        counts = read_counts(environment, tree, project.source)
        own = sorted(counts.keys() & {path.resolve() for path in own_code(project)})
        operations, passes = unreached(environment, tree, counts, own)
    place = folder.create(project.workspace.build)
    files = {path.relative_to(root): counts[path] for path in own if path.is_relative_to(root)}
    coverage = Coverage(files, operations, passes, place / "index.html")
    write_if_changed(
        place / "lcov.info",
        "".join(_lcov(root / name, each) for name, each in files.items()).encode(errors="surrogateescape"),
    )
    _write_page(coverage, root)
    return coverage


def _share(tallies: Sequence[tuple[int, int]]) -> str:
    reached, present = sum(each[0] for each in tallies), sum(each[1] for each in tallies)
    # Rounded down, so that 100% means all.
    return f"{100 * reached // present:3}% {reached}/{present}" if present else "-"


def _lcov(file: Path, counts: FileCounts) -> str:
    functions = sorted(counts.functions.items())
    lines = [
        f"SF:{file}",
        *(f"FN:{line},{name}" for (line, name), _ in functions),
        *(f"FNDA:{count},{name}" for (_, name), count in functions),
        f"FNF:{len(functions)}",
        f"FNH:{len(+counts.functions)}",
        *(f"DA:{line},{count}" for line, count in sorted(counts.lines.items())),
        f"LF:{len(counts.lines)}",
        f"LH:{len(+counts.lines)}",
        "end_of_record",
    ]
    return "".join(f"{line}\n" for line in lines)


def _write_page(coverage: Coverage, root: Path) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    sources = [
        (name, text_of(root / name).removesuffix("\n").split("\n"), each.lines) for name, each in coverage.files.items()
    ]
    page = templates.get_template("page.html").render(coverage=coverage, project=root.name, sources=sources)
    write_if_changed(coverage.page, page.encode(errors="replace"))
