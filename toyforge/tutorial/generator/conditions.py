"""The `//%` lines in a source file, and what each chapter keeps of the file.

`//% if FEATURE`, `//% elif`, `//% else` and `//% endif` choose whole lines. After `//% without FEATURE, leave out:
PHRASE`, the chapters that lack the feature lose that phrase wherever it stands in the rest of the file.
"""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import jinja2
import jinja2.meta

from toyforge.base.errors import GeneratorError, suggest
from toyforge.base.text import read_text
from toyforge.tutorial.generator.outline import CONDITION_PREFIX, INCLUDE

_JINJA = jinja2.Environment(line_statement_prefix=CONDITION_PREFIX, undefined=jinja2.StrictUndefined)
_OMISSION = re.compile(rf"\s*{CONDITION_PREFIX}\s*without\s+(\w+),\s*leave out:\s*(\S.*)")


@dataclass(frozen=True)
class Rendering:
    """One chapter's view of a file."""

    origin: Path
    lines: tuple[str, ...]
    statements: frozenset[int]
    """The indices of the `//%` lines."""
    dropped: frozenset[int] = frozenset()
    """The indices of the lines of code that this chapter lacks."""
    omitted: frozenset[tuple[int, str]] = frozenset()
    """Each phrase that this chapter lacks, with the index of its line."""

    @property
    def differences(self) -> frozenset[int | tuple[int, str]]:
        return self.dropped | self.omitted

    def numbered(self) -> list[tuple[int, str]]:
        """Return the lines of code that this chapter has, with their numbers in the original."""
        gone = self.dropped | self.statements
        return [(index + 1, line) for index, line in enumerate(self.lines) if index not in gone]

    @cached_property
    def includes(self) -> dict[str, int]:
        """What the file includes, and on which line."""
        return {found[1]: number for number, line in self.numbered() if (found := INCLUDE.match(line))}

    def for_reading(self) -> str:
        return re.sub(r"\n{3,}", "\n\n", "".join(line + "\n" for _, line in self.numbered()))

    def for_compiling(self, seen_from: Path | None = None) -> str:
        """Keep each line at its number, so that errors and debuggers can point at the original.

        If it is named as seen from the compiler's folder, the text is the same in every clone.
        """
        text = "".join("\n" if index in self.dropped else line + "\n" for index, line in enumerate(self.lines))
        if self.origin.suffix == ".td":
            return text
        name = os.path.relpath(self.origin.resolve(), seen_from.resolve()) if seen_from else str(self.origin)
        quoted = name.replace("\\", "\\\\").replace('"', '\\"')
        return f'#line 1 "{quoted}"\n{text}'


@dataclass(frozen=True)
class _Omission:
    """A line `//% without FEATURE, leave out: PHRASE`."""

    line: int
    feature: str
    phrase: str


class SourceFile:
    """A file of toy/, read once and rendered for each chapter."""

    def __init__(self, path: Path, all_features: Collection[str]) -> None:
        self._path = path
        self._all_features = all_features
        lines = tuple(read_text(path, errors="surrogateescape").removesuffix("\n").split("\n"))
        # In MLIR, `//%` begins the definition of a value that was commented out.
        statements = (
            [] if path.suffix == ".mlir" else [index for index, line in enumerate(lines) if _is_statement(line)]
        )
        self._whole = Rendering(path, lines, frozenset(statements))
        matches = {index: _OMISSION.match(lines[index]) for index in statements}
        self._omissions = [_Omission(index + 1, found[1], found[2]) for index, found in matches.items() if found]
        for omission in self._omissions:
            self._require_feature(omission.feature, omission.line)
        conditions = {index for index, found in matches.items() if not found}
        self._template = self._compile(conditions) if conditions else None

    def render(self, features: Collection[str]) -> Rendering:
        rendering = self._apply_conditions(features)
        for omission in self._omissions:
            if omission.feature not in features:
                rendering = _leave_out(rendering, omission)
        return rendering

    def _apply_conditions(self, features: Collection[str]) -> Rendering:
        if not self._template:
            return self._whole
        try:
            kept = self._template.render({name: name in features for name in self._all_features}).split()
        except (jinja2.TemplateError, TypeError) as error:
            raise GeneratorError(f"{self._path}: a condition cannot be evaluated: {error}") from None
        code = frozenset(range(len(self._whole.lines))) - self._whole.statements
        return replace(self._whole, dropped=code - set(map(int, kept)))

    def _compile(self, conditions: Collection[int]) -> jinja2.Template:
        # Jinja sees each line's index in place of its text, so braces in C++ mean nothing to it.
        skeleton = "\n".join(
            line if index in conditions else str(index) for index, line in enumerate(self._whole.lines)
        )
        try:
            tree = _JINJA.parse(skeleton)
            undeclared = jinja2.meta.find_undeclared_variables(tree)
        except jinja2.TemplateSyntaxError as error:
            raise GeneratorError(f"{self._path}:{error.lineno}: {error.message}") from None
        for name in tree.find_all(jinja2.nodes.Name):
            if name.name in undeclared:
                self._require_feature(name.name, name.lineno)
        return _JINJA.from_string(tree)

    def _require_feature(self, name: str, line: int) -> None:
        if name not in self._all_features:
            raise GeneratorError(f"{self._path}:{line}: unknown feature {name}", suggest(name, self._all_features))


def _leave_out(rendering: Rendering, omission: _Omission) -> Rendering:
    """A phrase takes along the comma that sets it off in a list, and its line if that holds nothing else."""
    words = r"(?<!\w)" + r"\s*".join(map(re.escape, omission.phrase.split())) + r"(?!\w)"
    pattern = re.compile(rf"{words}\s*,\s*|,\s*{words}|{words}")
    lines, dropped, omitted = list(rendering.lines), set(rendering.dropped), set(rendering.omitted)
    for number, line in rendering.numbered():
        if number > omission.line and pattern.search(line):
            index = number - 1
            lines[index] = pattern.sub("", line).rstrip()
            omitted.add((index, omission.phrase))
            if not lines[index]:
                dropped.add(index)
    return replace(rendering, lines=tuple(lines), dropped=frozenset(dropped), omitted=frozenset(omitted))


def _is_statement(line: str) -> bool:
    return line.lstrip().startswith(CONDITION_PREFIX)
