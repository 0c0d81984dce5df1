"""Lets lit's tests run in a folder whose path a shell would misread, such as one with a space.

Lit pastes paths into RUN lines as they are, and no quoting could be right both inside and outside a line's own quotes.
So the commands get another name for such a folder, and the results get the real one back. The name is that of an open
file in /proc, which needs no place to write, and goes with the process however that ends.

The overlay's lit package calls this from its `TestRunner`. Projects choose the Python, which may be old.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

_PLAIN_NAME = re.compile(r"[\w.+@-]*")


def substituting_plain_paths(get_substitutions: Callable[..., list[Any]]) -> Callable[..., list[Any]]:
    """Rename before lit substitutes, or it would take a word in a folder's name for a tool."""

    def get(test: Any, *arguments: Any, **options: Any) -> list[Any]:
        aliases = _aliases_for(test)

        def plain(key: str, text: Any) -> Any:
            if not isinstance(text, str):
                return text
            # %:s and its like lack the first slash.
            return _renamed(f"/{text}", aliases)[1:] if key.startswith("%:") else _renamed(text, aliases)

        return [(key, plain(key, text)) for key, text in get_substitutions(test, *arguments, **options)]

    return get


def running_on_plain_paths(run_script: Callable[..., Any]) -> Callable[..., Any]:
    """A script may also have paths that no substitution has put there, as in a test that CMake has configured."""

    def run(test: Any, lit_config: Any, is_external: bool, script: list[str], temporary: str) -> Any:
        aliases = _aliases_for(test)
        result = run_script(test, lit_config, is_external, [_renamed(line, aliases) for line in script], temporary)
        result.output = _renamed(result.output, {alias: folder for folder, alias in aliases.items()})
        return result

    return run


def _aliases_for(test: Any) -> dict[str, str]:
    """Cover the project, its tree, the cache, the toolchain and Python. Names within a suite are the suite's affair."""
    overlay = Path(__file__).resolve().parents[2]
    places = (test.suite.source_root, test.suite.exec_root, overlay, (overlay / "toolchain").resolve(), sys.prefix)
    folders = {str(each) for path in map(Path, places) for each in (path, *path.parents) if _is_odd(each)}
    return {folder: alias for folder in sorted(folders) if (alias := _alias(folder))}


def _is_odd(folder: Path) -> bool:
    return not _PLAIN_NAME.fullmatch(folder.name) and folder.is_dir()


@lru_cache(maxsize=None)  # noqa: UP033 - for Python 3.8
def _alias(folder: str) -> str | None:
    """Each of lit's workers has its own. Without /proc there is none, and the tests run as with plain lit."""
    alias = f"{Path('/proc/self').resolve()}/fd/{os.open(folder, os.O_PATH)}"
    return alias if Path(alias).is_dir() else None


def _renamed(text: str, names: dict[str, str]) -> str:
    if not names:
        return text
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(rf"(?:{longest_first})(?![\w-]|\.\w)", lambda found: names[found[0]], text)
