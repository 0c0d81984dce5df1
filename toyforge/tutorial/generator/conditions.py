"""The `//% if FEATURE` lines in a source file, and the lines that they keep."""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import jinja2
import jinja2.meta

from toyforge.base.errors import GeneratorError, suggest
from toyforge.base.text import read_text
from toyforge.tutorial.generator.outline import CONDITION_PREFIX, INCLUDE

_JINJA = jinja2.Environment(line_statement_prefix=CONDITION_PREFIX, undefined=jinja2.StrictUndefined)


@dataclass(frozen=True)
class Rendering:
    """One chapter's view of a file."""

    origin: Path
    lines: tuple[str, ...]
    dropped: frozenset[int]
    """The indices of the lines of code that this chapter lacks."""
    reworded: frozenset[tuple[int, str]] = frozenset()
    """Each phrase that this chapter has in an earlier form, with the index of its line."""

    @property
    def differences(self) -> frozenset[int | tuple[int, str]]:
        return self.dropped | self.reworded

    def numbered(self) -> list[tuple[int, str]]:
        kept = (pair for pair in enumerate(self.lines) if pair[0] not in self.dropped and not _is_statement(pair[1]))
        return [(index + 1, line) for index, line in kept]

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


class SourceFile:
    def __init__(
        self, path: Path, all_features: Collection[str], earlier: Mapping[str, Mapping[str, str]] | None = None
    ) -> None:
        """`earlier` gives, for each feature, what a .td file says in the chapters that lack it."""
        self._earlier = earlier if earlier and path.suffix == ".td" else {}
        self._path = path
        self._all_features = all_features
        text = read_text(path, errors="surrogateescape")
        self._lines = tuple(text.removesuffix("\n").split("\n"))
        self._template = self._compile() if any(map(_is_statement, self._lines)) else None
        self._whole = Rendering(path, self._lines, frozenset())

    def render(self, features: Collection[str]) -> Rendering:
        rendering = self._apply_conditions(features)
        for feature, phrases in self._earlier.items():
            for phrase, replacement in phrases.items() if feature not in features else ():
                rendering = _reword(rendering, phrase, replacement)
        return rendering

    def _apply_conditions(self, features: Collection[str]) -> Rendering:
        if not self._template:
            return self._whole
        try:
            kept = set(self._template.render({name: name in features for name in self._all_features}).split())
        except (jinja2.TemplateError, TypeError) as error:
            raise GeneratorError(f"{self._path}: a condition cannot be evaluated: {error}") from None
        code = (index for index, line in enumerate(self._lines) if not _is_statement(line))
        return Rendering(self._path, self._lines, frozenset(index for index in code if str(index) not in kept))

    def _compile(self) -> jinja2.Template:
        # Jinja sees each line's index in place of its text, so braces in C++ mean nothing to it.
        skeleton = "\n".join(line if _is_statement(line) else str(index) for index, line in enumerate(self._lines))
        try:
            tree = _JINJA.parse(skeleton)
            unknown = jinja2.meta.find_undeclared_variables(tree) - set(self._all_features)
        except jinja2.TemplateSyntaxError as error:
            raise GeneratorError(f"{self._path}:{error.lineno}: {error.message}") from None
        for name in tree.find_all(jinja2.nodes.Name):
            if name.name in unknown:
                cause = f"{self._path}:{name.lineno}: unknown feature {name.name}"
                raise GeneratorError(cause, suggest(name.name, self._all_features))
        return _JINJA.from_string(tree)


def _reword(rendering: Rendering, phrase: str, replacement: str) -> Rendering:
    """A phrase that goes takes along the comma that sets it off in a list, and its line if that holds nothing else."""
    words = r"(?<!\w)" + r"\s*".join(map(re.escape, phrase.split())) + r"(?!\w)"
    pattern = re.compile(words if replacement else rf"{words}\s*,\s*|,\s*{words}|{words}")
    lines, dropped, reworded = list(rendering.lines), set(rendering.dropped), set(rendering.reworded)
    for number, line in rendering.numbered():
        if pattern.search(line):
            lines[number - 1] = pattern.sub(lambda _: replacement, line).rstrip()
            reworded.add((number - 1, phrase))
            if not lines[number - 1]:
                dropped.add(number - 1)
    return Rendering(rendering.origin, tuple(lines), frozenset(dropped), frozenset(reworded))


def _is_statement(line: str) -> bool:
    return line.lstrip().startswith(CONDITION_PREFIX)
