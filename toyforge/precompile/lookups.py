"""The files that a compile looked for. A compiler lists those that it read, but a new file can change it as well."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_PROBE = re.compile(rb'__has_(?:include|include_next|embed)\s*\(\s*[<"]([^>"\n]+)')
_NOT_A_PROBE = re.compile(rb"(?:defined?|ifn?def)[ \t(]*__has_\w+")
_ANY_PROBE = re.compile(rb"__has_(?:include|embed)")
_READ_BY_THE_ASSEMBLER = re.compile(rb'\.inc(?:bin\b|lude[ \t]*\\?")')


def probed_names(text: bytes) -> set[str]:
    """Return the names that `__has_include` asks for in this text."""
    return set(map(os.fsdecode, _PROBE.findall(text)))


def has_untraceable_lookups(text: bytes) -> bool:
    """Say whether this text may depend on a file that neither the compiler's list nor `probed_names` shows."""
    # What is left of the probes takes its name from a macro.
    is_probing = _ANY_PROBE.search(text) and _ANY_PROBE.search(_NOT_A_PROBE.sub(b"", _PROBE.sub(b"", text)))
    return bool(is_probing) or embeds_files(text)


def embeds_files(text: bytes) -> bool:
    """Say whether this text has the assembler read a file, as `.incbin` does. No compiler lists such a file."""
    return bool(_READ_BY_THE_ASSEMBLER.search(text))


def possible_names(file: str) -> Iterator[str]:
    """Yield each name under which a listed file may have been included. A compiler joins a folder and that name."""
    while file:
        if not file.startswith("/"):
            yield file
        file = file.partition("/")[2]


def existing(folders: Iterable[str], names: Iterable[str]) -> list[str]:
    """Return the files that have one of these names in one of these folders."""
    by_first_part = defaultdict(list)
    for name in names:
        by_first_part[name.partition("/")[0].lower()].append(name)
    found: set[str] = set()
    for folder in set(folders):
        if os.path.isdir(folder):
            # The empty part begins an absolute name. Some file systems ignore letter case.
            parts = by_first_part.keys() & {"", ".", "..", *map(str.lower, os.listdir(folder))}
            found.update(os.path.join(folder, name) for part in parts for name in by_first_part[part])
    return sorted(filter(os.path.isfile, found))
