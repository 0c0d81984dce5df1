"""Chooses the precompiled header of one compile, from what the preprocessor reads without it."""

from collections.abc import Callable
from pathlib import Path

from toyforge.base import documents
from toyforge.project.precompile.compiler import FOLDER_OPTIONS, Compile
from toyforge.project.precompile.includes import File, Origins
from toyforge.project.precompile.planning import reaches_past_code
from toyforge.project.precompile.preamble import Group, Preamble
from toyforge.project.precompile.records import Build
from toyforge.project.precompile.store import Choice, Store
from toyforge.project.precompile.supply import Supply

_END_OF_CHECK = Path(__file__).with_name("end_of_check.h")
_CHECK_PASSED = "toyforge: all before this header compiles"


class Chooser:
    def __init__(self, build: Build, call: Compile, source: File, trace: Callable[[str], list[str]]) -> None:
        origins = Origins(build)
        self._call, self._trace, self._store = call, trace, Store(Path(build.cache))
        self._preamble = Preamble(source, origins)
        self.supply = Supply(build, call, self._preamble, origins)

    def choose(self) -> Choice | None:
        """Return None if no header pays, or none is safe."""
        leading, whole = self._preamble.files(1), self._preamble.files()
        wanted = whole if reaches_past_code(*map(self._preamble.weight, (leading, whole))) else leading
        if not (base := self.supply.base_within(wanted, self._trace("base"))):
            return None
        header = self.supply.layer_on(base, self._trace("layer")) or base
        last = next(group for group in reversed(self._preamble.groups) if group.files & header.recipe.files)
        warnings = self._check_code_before(last)
        return None if warnings is None else Choice(header, last.overtakes, warnings)

    def _check_code_before(self, group: Group) -> str | None:
        """Compile the code that a header would overtake, in its true order. Return its warnings, or None for an error.

        Otherwise the header would hide that this code uses something before it is included.
        """
        if not group.code_before:
            return ""
        options = [each for each in self._call.meaningful_options if each[0] not in FOLDER_OPTIONS]
        name = documents.fingerprint([self._call.compiler, options, group.code_before, group.headers[0].path])
        if (noted := self._store.note(name)) is not None:
            return noted.decode(errors="replace")
        first = self.supply.base_within(self._preamble.files(1), self._trace("first"))
        stop = ["-Xclang", "-remap-file", "-Xclang", f"{group.headers[0].path};{_END_OF_CHECK}", "-Wfatal-errors"]
        outcome = self._call.inspect("-fsyntax-only", *stop, *(["-include-pch", str(first.file)] if first else []))
        if not any(each.kind == "error" and each.message.endswith(_CHECK_PASSED) for each in outcome.diagnostics):
            return None
        warnings = outcome.said_about(group.overtakes)
        self._store.write_note(name, warnings.encode())
        return warnings
