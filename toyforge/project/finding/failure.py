"""Tells from a failed build whether another release of LLVM might do better."""

import re
from dataclasses import dataclass
from pathlib import Path

from toyforge.base.errors import BuildError, FirstError
from toyforge.project.finding import history, phrases, strictness
from toyforge.project.finding.names import LLVM_STYLE_WORD
from toyforge.project.finding.statement import Trust, Versions

_MISSING_PART = re.compile(
    r"'((?:mlir|llvm)(?:-c|-\d+)?/[^']+)' file not found"
    r"|[Cc]ould not find include file '((?:mlir|llvm)/[^']+)'"
    r"|(?:unable to find library|cannot find) -l((?:MLIR|LLVM)\w+)"
    r"|(?:Couldn't find (?:multi)?class|Variable not defined:|Unknown type name|Expected a class name, got) '(\w+)'"
)
_UNKNOWN_WORD = re.compile(
    r"(?:undeclared identifier|unknown (?:type|template) name|no (?:member|type|template) named|definition of)"
    r" '(?:\w+::)*(\w+)'"
)
_SLIP = re.compile(
    r"(?i)expected (?!a type|class name|namespace name|a class name)|extraneous |missing terminating|unterminated "
    r"|redefinition|parse error|unexpected token|'[^']*' file not found"
)
_LLVM_IN_CODE = re.compile(r"\b(?:mlir|llvm)::|namespace '(?:mlir|llvm)|(?:mlir|llvm)-tblgen|'override'|abstract class")
_LLVM_IN_CMAKE = re.compile(
    r'(?i)\b(?:llvm|mlir)\b.*(?:version|\b\d\d\b)|version.*\b(?:llvm|mlir)\b|CMake command "\w*(?:llvm|mlir)'
    r'|target "(?:llvm|mlir)[^"]*".* (?:not exist|not found)|non-existent target "(?:llvm|mlir)|library .(?:llvm|mlir)'
)
_PLACE_IN_LLVM = re.compile(r"(?m)^(?:\S.*/include/(?:mlir|llvm)(?:-c)?/[^:\n]*|[^:\n]*\.inc|[^:\n]*\.td):\d+")


@dataclass(frozen=True)
class Failure:
    error: BuildError
    parts: frozenset[str] = frozenset()
    """The headers, libraries and TableGen classes that were not found."""
    words: frozenset[str] = frozenset()
    """The names that the compiler did not know. Each may be LLVM's, or a slip."""
    asks_for: tuple[Versions, ...] = ()
    """What the project's CMake code said as it refused."""
    involves_llvm: bool = False
    way_around: str = ""
    """What to try if the compiler or the C++ library may be to blame."""

    @property
    def may_be_the_release(self) -> bool:
        return bool(self.involves_llvm or self.parts or self.words)

    @property
    def first(self) -> FirstError:
        return self.error.first_errors[0] if self.error.first_errors else FirstError("", self.error.cause)


def judge(error: BuildError, source: Path) -> Failure:
    """An error in a file that the user has edited is the user's, and so is a slip in the syntax."""
    if not error.first_errors or any(history.is_edited(file, source) for file in _files_named(error, source)):
        return Failure(error)
    messages = [each.message for each in error.first_errors]
    if error.while_configuring:
        without_paths = re.sub(r"\S*/\S*/\S*", "", messages[0])
        asks_for = tuple(phrases.versions_in(source, without_paths, Trust.CMAKE_CHECK))
        return Failure(error, asks_for=asks_for, involves_llvm=bool(asks_for or _LLVM_IN_CMAKE.search(without_paths)))
    parts = {name for each in messages for groups in _MISSING_PART.findall(each) for name in groups if name}
    unknown = {word for each in messages for word in _UNKNOWN_WORD.findall(each)}
    # The details are those of the first error, and the notes that follow it.
    own_details = re.split(r"(?m)^.*error: ", error.details, maxsplit=2)[1:2]
    about_first = "\n".join([error.first_errors[0].place, *own_details])
    involves_llvm = not _SLIP.match(messages[0]) and bool(
        _LLVM_IN_CODE.search(about_first if not unknown else messages[0])
        or (not unknown and _PLACE_IN_LLVM.search(about_first))
    )
    words = {word for word in unknown if involves_llvm or LLVM_STYLE_WORD.fullmatch(word)}
    way_around = strictness.way_around(error)
    return Failure(error, frozenset(parts), frozenset(words), involves_llvm=involves_llvm, way_around=way_around)


def _files_named(error: BuildError, source: Path) -> set[Path]:
    """CMake names a file relative to the source folder."""
    places = re.findall(
        r"(?m)^(?:In file included from |Included from |CMake Error at )?(\S[^:\n]*):\d+", error.details
    )
    return {file for file in map(source.joinpath, places) if file.is_relative_to(source)}
