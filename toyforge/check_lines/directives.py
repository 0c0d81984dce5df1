"""The directives in a file, and the options of FileCheck that say how to read them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self


class Unmendable(Exception):
    """Its text says why, as a clause."""


@dataclass(frozen=True)
class Options:
    prefixes: tuple[str, ...] = ("CHECK",)
    definitions: Mapping[str, str] = field(default_factory=dict)
    always_forbidden: tuple[str, ...] = ()
    switches: frozenset[str] = frozenset()
    """Such as strict-whitespace."""

    @classmethod
    def parse(cls, words: Sequence[str]) -> Self:
        """Each option must have its value after a `=`."""
        pairs = [word.lstrip("-").partition("=")[::2] for word in words]
        prefixes = [each for name, value in pairs if name.startswith("check-prefix") for each in value.split(",")]
        return cls(
            tuple(prefixes) or cls.prefixes,
            {name[1:]: value for name, value in pairs if name.startswith("D")},
            tuple(value for name, value in pairs if name == "implicit-check-not"),
            frozenset(name for name, value in pairs if value in ("", "true", "1")),
        )

    def canonical(self, text: str) -> str:
        return text if "strict-whitespace" in self.switches else re.sub(r"[ \t]+", " ", text)


@dataclass(frozen=True)
class Directive:
    line: int
    """The index of its line in the file."""
    lead: str
    """What stands before it there, such as the start of a comment."""
    prefix: str
    kind: str
    """Such as NEXT or COUNT-3. Empty for a plain one."""
    gap: str
    pattern: str
    is_literal: bool = False

    @property
    def name(self) -> str:
        return f"{self.prefix}{'-' * bool(self.kind)}{self.kind}{'{LITERAL}' * self.is_literal}:"

    @property
    def count(self) -> int:
        return int(self.kind.removeprefix("COUNT-")) if self.kind.startswith("COUNT-") else 1

    def __str__(self) -> str:
        return f"{self.lead}{self.name}{self.gap}{self.pattern}".rstrip()

    def changed(self, pattern: str, kind: str | None = None) -> Self:
        """A pattern that stood in a column of its own stays there."""
        other = replace(self, pattern=pattern, kind=self.kind if kind is None else kind, is_literal=False)
        width = len(self.name) + len(self.gap) - len(other.name) if len(self.gap) > 1 else 1
        return replace(other, gap=" " * max(width, 1)) if other.name != self.name else other


def lines_of(text: str) -> list[str]:
    """Each keeps its ending. As for FileCheck, a form feed ends none."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def directives_in(lines: Sequence[str], prefixes: Sequence[str]) -> list[Directive]:
    names = "|".join(map(re.escape, prefixes))
    kinds = r"NEXT|SAME|EMPTY|LABEL|DAG|NOT|COUNT-\d+"
    first = re.compile(rf"(?<![\w-])(?:(?:COM|RUN):|({names})(?:-({kinds}))?(\{{LITERAL\}})?:([ \t]*)(.*?)[ \t]*$)")
    found = ((index, first.search(line.rstrip("\r\n"))) for index, line in enumerate(lines))
    return [
        Directive(index, each.string[: each.start()], each[1], each[2] or "", each[4], each[5], bool(each[3]))
        for index, each in found
        if each and each[1]
    ]
