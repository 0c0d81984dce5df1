"""What the tool is told to do with the file, as a pipeline or as flags, and the ways to make that less."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Self

from toyforge.base.errors import UsageError
from toyforge.explore.pipeline import READING_FLAG, Pipeline
from toyforge.reduce.nesting import split_outside

_PIPELINE_FLAG = re.compile(r"(?s)--?(?:pass-pipeline|p)=(.*)")
# The first two would have the file's comments decide, and the others write elsewhere.
_LEFT_OUT = re.compile(r"--?(split-input-file|verify-diagnostics|run-reproducer|mlir-pass-pipeline-\w+-reproducer|o=)")
_REPRODUCER = re.compile(r'(?s)mlir_reproducer: \{\s*pipeline: "((?:[^"\\]|\\.)*)"(.*?)\},?')
_OLD_REPRODUCER = re.compile(r"(?m)^// configuration: -pass-pipeline='(.*)'()")


@dataclass(frozen=True)
class Pass:
    anchors: tuple[str, ...]
    """The operations that it is nested under, from the outside in."""
    name: str
    options: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.name}{{{' '.join(self.options)}}}" if self.options else self.name


@dataclass(frozen=True)
class Passes:
    pipeline: tuple[Pass, ...]
    flags: tuple[str, ...]

    @classmethod
    def of(cls, pipeline: str | None, words: Sequence[str]) -> Self:
        in_words = [found[1] for found in map(_PIPELINE_FLAG.fullmatch, words) if found]
        if len(texts := [*in_words, *([pipeline] if pipeline else [])]) > 1:
            raise UsageError("two pipelines are named", "Leave one out.")
        if "-o" in words:
            raise UsageError("-o would have every candidate write the same file", "Name the result with --output.")
        flags = tuple(word for word in words if not (_PIPELINE_FLAG.fullmatch(word) or _LEFT_OUT.match(word)))
        whole = Pipeline(texts[0], ()).flags[0].partition("=")[2] if texts else ""
        return cls(tuple(_parse(whole, ())), flags)

    @property
    def text(self) -> str:
        return _written(self.pipeline, 0)

    @property
    def words(self) -> list[str]:
        return [*([f"--pass-pipeline={self.text}"] if self.pipeline else []), *self.flags]

    @property
    def reading_flags(self) -> list[str]:
        return list(filter(READING_FLAG.match, self.flags))

    def smaller(self) -> Iterator[Self]:
        """Yield each with one pass, flag or option less, after those with many passes less."""
        size = len(self.pipeline)
        while size:
            for start in reversed(range(0, len(self.pipeline), size)):
                yield replace(self, pipeline=self.pipeline[:start] + self.pipeline[start + size :])
            size //= 2
        for index in range(len(self.flags)):
            yield replace(self, flags=self.flags[:index] + self.flags[index + 1 :])
        for index, each in enumerate(self.pipeline):
            for kept in [(), *(tuple(other for other in each.options if other != option) for option in each.options)][
                : len(each.options) * 2
            ]:
                yield replace(
                    self, pipeline=(*self.pipeline[:index], replace(each, options=kept), *self.pipeline[index + 1 :])
                )

    def splits(self) -> Iterator[tuple[Self, Self]]:
        """Yield the first passes and the others, the most first. If the first have run on the file, they can go."""
        for size in reversed(range(1, len(self.pipeline))):
            yield replace(self, pipeline=self.pipeline[:size]), replace(self, pipeline=self.pipeline[size:])
        reading = tuple(self.reading_flags)
        others = tuple(flag for flag in self.flags if flag not in reading)
        for size in reversed(range(1, 0 if self.pipeline else len(others))):
            yield replace(self, flags=reading + others[:size]), replace(self, flags=reading + others[size:])


def from_reproducer(text: str) -> tuple[str, str | None, list[str]]:
    """Return the text without a crash reproducer's settings, and their pipeline and flags if it has any."""
    if not (found := _REPRODUCER.search(text) or _OLD_REPRODUCER.search(text)):
        return text, None, []
    pipeline = re.sub(
        r"\\([0-9A-F]{2}|.)", lambda each: chr(int(each[1], 16)) if len(each[1]) == 2 else each[1], found[1]
    )
    flags = ["--mlir-disable-threading"] * ("disable_threading: true" in found[2]) + ["--verify-each=false"] * (
        "verify_each: false" in found[2]
    )
    rest = re.sub(
        r"\{-#\s*external_resources: \{\s*\}\s*#-\}|,\s*external_resources: \{\s*\}", "", text.replace(found[0], "")
    )
    return rest, pipeline, flags


def _parse(text: str, anchors: tuple[str, ...]) -> Iterator[Pass]:
    for item in split_outside(text, ","):
        if nested := re.fullmatch(r"(?s)([\w.$-]+)\s*\((.*)\)", item):
            yield from _parse(nested[2], (*anchors, nested[1]))
        else:
            name, _, options = item.partition("{")
            yield Pass(anchors, name.strip(), tuple(split_outside(options.removesuffix("}"), " ")))


def _written(passes: Sequence[Pass], depth: int) -> str:
    groups = groupby(passes, lambda each: each.anchors[depth : depth + 1])
    return ",".join(
        f"{anchor[0]}({_written(list(group), depth + 1)})" if anchor else ",".join(map(str, group))
        for anchor, group in groups
    )
