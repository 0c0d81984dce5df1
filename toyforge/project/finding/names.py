"""The headers, libraries, TableGen classes and other names of LLVM's that a project uses."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from toyforge.project import sources
from toyforge.toolchain.release_contents import Contents

_COMMENT = re.compile(r"//.*|/\*(?s:.*?)\*/")
_INCLUDE = re.compile(
    r'(?m)^\s*#?\s*include\s*["<](?:(?:mlir|llvm)/include/|llvm-\d+/)?((?:mlir|llvm)(?:-c)?/[\w/.+-]+)[">]'
)
_CONDITIONAL = re.compile(r"(?ms)^\s*#\s*if(?!ndef).*?^\s*#\s*endif")
_LIBRARY = re.compile(r"\b(?:MLIR|LLVM)[A-Z][A-Za-z0-9]*\b")
_TABLEGEN_TEXT = re.compile(r'(?s)\[\{.*?\}\]|"[^"\n]*"')
_TABLEGEN_DEFINITION = re.compile(r"\b(?:class|multiclass|def|defm|defvar)\s+(\w+)")
_CAPITALIZED = re.compile(r"(?<![\w$])[A-Z]\w+")
_IN_A_NAMESPACE = re.compile(r"\b([a-z][a-z_]*)::([a-z0-9]*[A-Z]\w+)")
_OWN_NAMESPACE = re.compile(r'\bnamespace\s+([\w:]+)|\bcppNamespace\s*=\s*"([\w:]+)')
# All of LLVM's functions and types have a capital letter, and nearly all have one inside.
LLVM_STYLE_WORD = re.compile(r"\b[A-Za-z]\w*[a-z0-9_][A-Z]\w*")


@dataclass(frozen=True)
class Names:
    headers: dict[Path, frozenset[str]]
    """For each file, those that it includes outside of any #if."""
    libraries: frozenset[str]
    records: frozenset[str]
    words: dict[Path, frozenset[str]]
    """For each source that is compiled."""
    qualified: dict[Path, frozenset[tuple[str, str]]]
    """For each of those, the names that it takes from a namespace which is not the project's, with that namespace."""

    @property
    def uses_mlir(self) -> bool:
        headers = (header for each in self.headers.values() for header in each)
        return any(name.lower().startswith("mlir") for name in (*headers, *self.libraries))

    def headers_lacking(self, contents: Contents) -> set[str]:
        return {header for each in self.headers.values() for header in each} - contents.headers

    def lacking(self, contents: Contents, others: Iterable[Contents]) -> set[str]:
        """Return what a release lacks. A library or a class may be the project's own, unless one of `others` has it."""
        elsewhere = {
            name for each in others for name in (self.libraries & each.libraries) | (self.records & each.records)
        }
        return self.headers_lacking(contents) | (elsewhere - contents.libraries - contents.records)

    def doubtful_sources(self, contents: Contents, others: Iterable[Contents]) -> list[Path]:
        """Return the sources that use what a release lacks, the likeliest to fail first."""
        only_elsewhere = frozenset().union(*(each.words for each in others)) - contents.words
        doubts = {
            file: (
                len(self.headers[file] - contents.headers),
                len(words & only_elsewhere),
                sum(space in contents.words and name not in contents.words for space, name in self.qualified[file]),
            )
            for file, words in self.words.items()
        }
        return sorted((file for file in doubts if any(doubts[file])), key=doubts.__getitem__, reverse=True)


def read_names(source: Path) -> Names:
    files = [file for file in sources.own_files(source, sources.is_foreign) if file.is_file()]
    code = {
        file: _COMMENT.sub("", _text(file))
        for file in files
        if file.suffix in (*sources.COMPILED, *sources.HEADERS, ".td")
    }
    cmake = "\n".join(_text(file) for file in files if sources.is_cmake(file))
    tablegen = _TABLEGEN_TEXT.sub("", "\n".join(text for file, text in code.items() if file.suffix == ".td"))

    # A project may keep headers of its own under mlir/, and generate more from them.
    own = {"/".join(file.parts[-count:]) for file in files for count in range(2, 8)}

    def of_llvm(text: str) -> frozenset[str]:
        included = _INCLUDE.findall(_CONDITIONAL.sub("", text))
        return frozenset(header for header in included if header not in own and not header.endswith(".inc"))

    declared = (name for text in code.values() for names in _OWN_NAMESPACE.findall(text) for name in names)
    own_spaces = {space for name in declared for space in name.split("::")}
    compiled = {file: text for file, text in code.items() if file.suffix in sources.COMPILED}
    return Names(
        headers={file: of_llvm(text) for file, text in code.items()},
        libraries=frozenset(_LIBRARY.findall(re.sub("#.*", "", cmake))),
        records=frozenset(_CAPITALIZED.findall(tablegen)) - set(_TABLEGEN_DEFINITION.findall(tablegen)),
        words={file: frozenset(LLVM_STYLE_WORD.findall(text)) for file, text in compiled.items()},
        qualified={
            file: frozenset(pair for pair in _IN_A_NAMESPACE.findall(text) if pair[0] not in own_spaces)
            for file, text in compiled.items()
        },
    )


def _text(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace")
