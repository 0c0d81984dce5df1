"""Checks that a lock's packages have all that they depend on. The lock itself does not record that."""

from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

import rattler

from toyforge.base import console
from toyforge.base.errors import DownloadError, ToolchainError

Records = Mapping[str, rattler.RepoDataRecord]
"""By the package's name."""


def require_whole(locked: Records, archives: Path, left_out: Collection[str], ask_index: Callable[[], Records]) -> None:
    """Refuse what both a package and the channel's index call a fault. The index may correct what a package says."""
    faults = {
        (package_name, name): fault
        for package_name, file in ((package_name, record.file_name) for package_name, record in locked.items())
        for name, fault in _faults(file, rattler.IndexJson.from_package_archive(archives / file), locked)
        if name not in left_out
    }
    if not faults:
        return
    try:
        indexed = ask_index()
    except DownloadError as error:
        console.warn(f"{next(iter(faults.values()))}. The index may allow that, but {error.cause}")
        return
    for (package_name, name), fault in faults.items():
        record = indexed.get(package_name)
        if not record or name in dict(_faults(record.file_name, record, locked)):
            remedy = "Nothing was installed. Restore the lock with git, or run `toyforge toolchain-lock --update`."
            raise ToolchainError(fault, remedy)


def _faults(file: str, needs: rattler.IndexJson | rattler.RepoDataRecord, locked: Records) -> Iterator[tuple[str, str]]:
    """Yield the name of each package that is missing or does not fit, and the words for that."""
    for text in (*needs.depends, *needs.constrains):
        spec = rattler.MatchSpec(text)
        name = spec.name.normalized
        # Names such as __glibc stand for the system. Whether a condition holds is for a solver to say.
        if name.startswith("__") or spec.condition:
            continue
        if name in locked and not spec.matches(locked[name]):
            yield name, f"{file} needs {text}, and the lock has {locked[name].file_name}"
        elif name not in locked and text in needs.depends:
            yield name, f"{file} needs {text}, which the lock lacks"
