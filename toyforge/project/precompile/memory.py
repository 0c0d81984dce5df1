"""Remembers the choice for one compile, in any clone, so that the next one need not run the preprocessor first."""

import hashlib
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import msgspec

from toyforge.base import documents
from toyforge.project.precompile.compiler import Compile
from toyforge.project.precompile.includes import INCLUDE_LINE, File, Origins, read_bytes, real_path
from toyforge.project.precompile.records import Build
from toyforge.project.precompile.store import Choice, Header, Store, read_header

_DEPENDENCY = re.compile(r"(?:\\[ #]|\\(?!\n)|[^\s\\])+")
_MAKE_ESCAPE = re.compile(r"\\(?=[ #])|\$(?=\$)")


class _Note(documents.Record, frozen=True):
    """Its paths are the same in every clone."""

    header: str
    overtakes: frozenset[str]
    warnings: str
    lines: int
    """How many of the source's lines lead up to the last include that the header serves."""
    inputs: tuple[str, ...]
    """The files that those lines read, less the header's."""
    digest: str
    dependencies: frozenset[str]
    """All that the compile read."""


class Memory:
    def __init__(self, build: Build, call: Compile, origins: Origins) -> None:
        self._call, self._origins, self._store = call, origins, Store(Path(build.cache))
        portable = call.with_paths(lambda path: origins.portable(os.path.realpath(path)))
        self._name = documents.fingerprint([call.compiler, portable.meaningful_options, portable.source])
        self._listing = dict(call.outputs).get("-MF") if ("-MD", "") in call.outputs else None
        self._note: _Note | None = None
        with suppress(msgspec.DecodeError):
            self._note = msgspec.json.decode(self._store.note(self._name) or b"", type=_Note)

    @property
    def dependencies(self) -> list[str]:
        return [self._origins.in_this_clone(name) for name in (self._note.dependencies if self._note else ())]

    def recall(self) -> Choice | None:
        """Return the last choice, if all the text that it followed from is as it was."""
        note = self._note
        if not (note and self._listing and (header := read_header(self._store.folder / note.header))):
            return None
        with suppress(FileNotFoundError):
            if header.is_made and header.is_current and self._digest(header, note.lines, note.inputs) == note.digest:
                header.mark_as_used()
                return Choice(header, frozenset(map(self._origins.in_this_clone, note.overtakes)), note.warnings)
        return None

    def is_confirmed(self) -> bool:
        """Say whether the compile has read the same files as last time. A new file can hide another of its name."""
        return self._note is not None and self._listed() == self._note.dependencies

    def remember(self, choice: Choice, source: File) -> None:
        """Call this after a compile that succeeded."""
        if not self._listing:
            return
        served = set(choice.header.recipe.files)
        lines, inputs = 0, set[str]()
        for include in (each for each in source.contents if isinstance(each, File)):
            if served:
                files = {file.path for file in include.files()}
                lines, inputs, served = include.resumes_at - 1, inputs | files, served - files
        names = tuple(sorted(map(self._origins.portable, inputs - choice.header.recipe.files)))
        note = _Note(
            header=choice.header.folder.name,
            overtakes=frozenset(map(self._origins.portable, choice.overtakes)),
            warnings=choice.warnings,
            lines=lines,
            inputs=names,
            digest=self._digest(choice.header, lines, names),
            dependencies=self._listed(),
        )
        self._store.write_note(self._name, msgspec.json.encode(note))

    def _digest(self, header: Header, lines: int, inputs: Iterable[str]) -> str:
        source = read_bytes(self._call.source)
        texts = [b"\n".join(source.splitlines()[:lines]), b"\n".join(INCLUDE_LINE.findall(source))]
        texts += (read_bytes(self._origins.in_this_clone(name)) for name in inputs)
        return documents.fingerprint([header.recipe.stamp, *(hashlib.sha256(text).hexdigest() for text in texts)])

    def _listed(self) -> frozenset[str]:
        text = os.fsdecode(read_bytes(self._listing)) if self._listing else ""
        paths = (_MAKE_ESCAPE.sub("", word) for word in _DEPENDENCY.findall(text.partition(": ")[2]))
        return frozenset(self._origins.portable(real_path(path)) for path in paths)
