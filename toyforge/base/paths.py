"""Paths that the user chooses: how they are read, and which of them the build tools can take."""

import os
import re
from pathlib import Path

from toyforge.base import addresses
from toyforge.base.errors import UsageError

# What goes wrong with each pattern, wherever the path is used.
_NEVER = {
    ";": "CMake would split the path there",
    ":": "PATH and its like would be split there",
    r'["\\]': "CMake would take it for a quote or an escape",
    r"[<>]|\$\(|\$\w*\{": "CMake would take it for part of an expression",
    r"[|*^`\x00-\x1f\x7f]": "ninja cannot read it in a list of files",
    r" (?=/|\Z)": "a name that ends in one is lost in mlir-tblgen's list of files",
    "[\ud800-\udfff]": "it is not UTF-8",
}
_NOT_IN_TOOLS = {
    ",": "clang would split the linker's options there",
    "=": "`env` would take the path for a variable",
    r"\$": "ccache would take it for a variable",
    r"[][]": "CMake would take it for a pattern when it looks for MLIR's files",
}
_PAIR_OF_BRACKETS = re.compile(r"\[[^][]*\]")
_NAMES = {" ": "a space", "\t": "a tab", "\n": "a line break", "\r": "a line break", "`": "a backquote"}


def absolute(text: str | Path) -> Path:
    """Return the real path that the user means. As in a shell, `~name` stays a name unless there is such a user."""
    # Resolving would fold the URL's //, after which no message could tell its password.
    if addresses.is_url(str(text).strip()) and not os.path.lexists(text):
        raise UsageError("a URL was given where a path is needed", "Download the file, and give its path.")
    expanded = os.path.expanduser(text)  # noqa: PTH111 - Path's own method raises for both
    if Path(expanded).parts[:1] == ("~",):
        raise UsageError(f"{text} starts with ~, and HOME is not set", "Set HOME, or give the whole path.")
    return Path(os.path.realpath(expanded))


def require_buildable(path: Path, role: str, remedy: str, holds_tools: bool = False) -> None:
    """Refuse a path that CMake, ninja or clang would misread. Some misreadings delete a folder beside it.

    `holds_tools` is for the cache and for toolchains, whose paths reach more programs than a project's.
    """
    for text in dict.fromkeys((str(path), os.path.realpath(path))):
        rules = _NEVER | _NOT_IN_TOOLS if holds_tools else _NEVER
        faults = [(found[0], reason) for pattern, reason in rules.items() if (found := re.search(pattern, text))]
        if lone := re.search(r"[][]", _PAIR_OF_BRACKETS.sub("", text)):
            faults.append((lone[0], "without its partner, CMake would join this path and the next"))
        for culprit, reason in faults:
            shown = text if text.isprintable() else ascii(text)
            raise UsageError(f"{role} {shown} has {_describe(culprit)} in its path: {reason}", remedy)


def _describe(culprit: str) -> str:
    if culprit in _NAMES:
        return _NAMES[culprit]
    return f"`{culprit}`" if culprit.isprintable() else f"the byte 0x{os.fsencode(culprit).hex()}"
