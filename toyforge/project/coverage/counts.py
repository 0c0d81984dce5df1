"""Turns the counters that a coverage build's programs have written into counts for each line and function."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toyforge.base.errors import ToolchainError
from toyforge.base.file_locks import temporary_folder
from toyforge.project.ninja_graph import read_edges
from toyforge.project.trees import OWN_FOLDER
from toyforge.project.variant import counts_folder
from toyforge.toolchain.environment import BuildEnvironment

_COPY_OF = re.compile(rb'#line 1 "(.*)"\r?\n')


@dataclass
class FileCounts:
    lines: Counter[int] = field(default_factory=Counter)
    """How often each line with code has run."""
    functions: Counter[tuple[int, str]] = field(default_factory=Counter)
    """The same by first line and mangled name. A template has one for each instance."""

    @property
    def line_tally(self) -> tuple[int, int]:
        """How many have run, and how many there are."""
        return len(+self.lines), len(self.lines)

    @property
    def function_tally(self) -> tuple[int, int]:
        return len({line for line, _ in +self.functions}), len({line for line, _ in self.functions})


def read_counts(environment: BuildEnvironment, tree: Path, source: Path) -> dict[Path, FileCounts]:
    """Return those of each file that was compiled in, generated files and LLVM's headers included."""
    with temporary_folder(tree / OWN_FOLDER, "scratch-") as scratch:
        # If no test has started a program of the project's, an empty profile says so.
        (empty := scratch / "empty.proftext").touch()
        profiles, merged = [empty, *sorted(counts_folder(tree).glob("*.profraw"))], scratch / "merged.profdata"
        tool_output(environment, scratch, "llvm-profdata", "merge", ["-o", merged, *profiles])
        objects = [f"--object={tree / name}" for name in _current_objects(environment, tree)]
        options = ["--format=lcov", "--skip-branches", f"--instr-profile={merged}", f"--compilation-dir={tree}"]
        lcov = tool_output(environment, scratch, "llvm-cov", "export", [*options, *objects]) if objects else ""
    counts: dict[Path, FileCounts] = {}
    for name, record in re.findall(r"(?ms)^SF:([^\n]*)\n(.*?)^end_of_record", lcov):
        file, offset = _original_of(_located(name, tree, source), tree)
        own = counts.setdefault(file, FileCounts())
        starts = {function: int(line) - offset for line, function in re.findall(r"(?m)^FN:(\d+),(.*)", record)}
        for count, function in re.findall(r"(?m)^FNDA:(\d+),(.*)", record):
            # A static function has its file's name in front.
            own.functions[starts[function], re.split("[:;]", function)[-1]] += int(count)
        for line, count in re.findall(r"(?m)^DA:(\d+),(\d+)", record):
            own.lines[int(line) - offset] += int(count)
    return counts


def tool_output(
    environment: BuildEnvironment, scratch: Path, tool: str, first: str, words: Sequence[str | Path]
) -> str:
    """Run one of LLVM's programs. The words go through a file, since a large project has too many for a command."""
    (listing := scratch / "arguments").write_bytes(os.fsencode("\n".join(shlex.quote(str(word)) for word in words)))
    finished = environment.executor.capture(environment.command("env", tool, first, f"@{listing}"))
    if finished.status:
        remedy = f"Coverage needs the {tool} of the toolchain's clang. `toyforge init --package llvm-tools` adds it."
        raise ToolchainError(f"{tool} has failed", remedy, finished.stderr)
    return finished.stdout


def _current_objects(environment: BuildEnvironment, tree: Path) -> Iterator[str]:
    """Unlike programs, objects also have the code that nothing links. One from an earlier build may be out of date."""
    objects = [name for name in read_edges(tree) if name.endswith(".o") and _is_machine_code(tree / name)]
    planned = environment.executor.capture(environment.command("ninja", "-C", tree, "-n", *objects)).stdout
    stale = set(re.findall(r"(?m) object (.*)$", planned))
    return (name for name in objects if name not in stale)


def _is_machine_code(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"\x7fELF"


def _located(name: str, tree: Path, source: Path) -> Path:
    """A build that hides its folders names a file from the tree, or from the top of the sources."""
    path = tree / name.removeprefix("/proc/self/cwd/")
    places = [path, *([source / path.relative_to(tree)] if path.is_relative_to(tree) else [])]
    return next(filter(Path.exists, places), path).resolve()


def _original_of(file: Path, tree: Path) -> tuple[Path, int]:
    """Return the file that a generated copy stands for line by line, and how many lines the copy has in front."""
    if file.is_relative_to(tree.resolve()) and file.is_file() and (copy := _COPY_OF.match(file.read_bytes())):
        return (tree / os.fsdecode(copy[1])).resolve(), 1
    return file, 0
