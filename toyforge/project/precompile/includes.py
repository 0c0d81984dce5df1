"""The tree of files that the preprocessor read for one source, and which of them are the toolchain's."""

import functools
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from toyforge.project.precompile.records import Build

INCLUDE_LINE = re.compile(rb"(?m)^[ \t]*#[ \t]*include\b.*")

_LLVM_FOLDERS = ("llvm", "llvm-c", "mlir", "mlir-c", "clang", "clang-c")
_STANDARD_HEADER = re.compile(
    r".*/(c\+\+/.*|lib/clang/.*|include/(assert|ctype|errno|inttypes|limits|math|std\w+|string|time|unistd)\.h)"
)
_EVENT = re.compile(rb'\n#(?: (\d+) "(.*)" ([12])( 3)?|define (\w+)(.*)|undef (\w+))')
_ESCAPE = re.compile(rb"\\([0-7]{3}|.)")


@dataclass(frozen=True)
class Macro:
    name: bytes
    definition: bytes | None
    """None for #undef."""


@dataclass
class File:
    path: str
    is_system: bool = False
    contents: list["File | Macro"] = field(default_factory=list)
    resumes_at: int = 0
    """The line of the including file that follows the #include."""

    def walk(self) -> Iterator["File | Macro"]:
        """Yield this file and all that is in it, in the order of reading."""
        pending: list[File | Macro] = [self]
        while pending:
            yield (event := pending.pop())
            if isinstance(event, File):
                pending += reversed(event.contents)

    def files(self) -> Iterator["File"]:
        return (event for event in self.walk() if isinstance(event, File))


class Origins:
    """Tells whose a file is, by its real path."""

    def __init__(self, build: Build) -> None:
        self._llvm = tuple(_as_prefix(f"{build.toolchain}/include/{name}") for name in _LLVM_FOLDERS)
        self._own = (_as_prefix(build.root), _as_prefix(build.tree))
        self._toolchain = _as_prefix(build.toolchain)

    def is_llvm(self, path: str) -> bool:
        return path.startswith(self._llvm)

    def include_name(self, path: str) -> str:
        """Return what an #include line calls one of LLVM's headers."""
        name, folder = next(pair for pair in zip(_LLVM_FOLDERS, self._llvm, strict=True) if path.startswith(pair[1]))
        return f"{name}/{path.removeprefix(folder)}"

    def is_own(self, path: str) -> bool:
        return path.startswith(self._own) and not path.startswith(self._toolchain)

    def portable(self, path: str) -> str:
        """Return a name for this file or folder that is the same in every clone."""
        root, tree = self._own
        if not self.is_own(path + "/"):
            return path
        return f"tree/{path[len(tree) :]}" if (path + "/").startswith(tree) else f"root/{path[len(root) :]}"

    def in_this_clone(self, name: str) -> str:
        place, _, rest = name.partition("/")
        return name if not place else self._own[place == "tree"] + rest

    def is_library_header(self, file: File) -> bool:
        """Say whether this is one of LLVM's or the language's headers, which may be read in any order."""
        if self.is_llvm(file.path):
            return file.path.endswith(".h")
        return file.is_system and not self.is_own(file.path) and bool(_STANDARD_HEADER.fullmatch(file.path))


def read_tree(source: str, preprocessed: bytes) -> File:
    """Read the output of `-E -dD`. The compiler's own macros, and the command line's, are left out."""
    stack = [File(real_path(source))]
    for line, path, flag, system, defined, definition, undefined in _EVENT.findall(preprocessed):
        if flag == b"1":
            file = File(_unescaped(path), bool(system))
            if not file.path.startswith("<"):
                file.path = real_path(file.path)
                stack[-1].contents.append(file)
            stack.append(file)
        elif flag == b"2" and len(stack) > 1:
            stack.pop().resumes_at = int(line)
        else:
            stack[-1].contents.append(Macro(defined, definition) if defined else Macro(undefined, None))
    return stack[0]


def real_path(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(_real_folder(folder), name)


def read_bytes(path: str) -> bytes:
    with open(path, "rb") as file:
        return file.read()


_real_folder = functools.cache(os.path.realpath)


def _as_prefix(folder: str) -> str:
    return os.path.join(os.path.realpath(folder), "")


def _unescaped(path: bytes) -> str:
    return os.fsdecode(_ESCAPE.sub(lambda found: bytes([int(found[1], 8)]) if found[1][1:] else found[1], path))
