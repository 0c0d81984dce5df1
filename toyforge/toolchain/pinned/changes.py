"""Names all that a new lock has moved or dropped."""

from collections.abc import Iterable, Iterator

from toyforge.toolchain.lockfile import LockedPackage
from toyforge.toolchain.pinned.records import ProjectLock
from toyforge.toolchain.pinned.salvage import Salvage


def moves(earlier: Iterable[LockedPackage], later: Iterable[LockedPackage]) -> dict[str, str]:
    """Describe, by name, each package that both have, and that is now none of the earlier files."""
    by_name: dict[str, list[LockedPackage]] = {}
    for package in earlier:
        by_name.setdefault(package.name, []).append(package)
    return {
        new.name: _move(old[0], new)
        for new in later
        if (old := by_name.get(new.name)) and new.sha256 not in [each.sha256 for each in old if each.file == new.file]
    }


def losses(earlier: Salvage, lock: ProjectLock) -> Iterator[str]:
    """Yield a line for each kind of thing that `earlier` has and `lock` has not. Lost platforms are named elsewhere."""
    for recipe in earlier.recipes:
        if lock.recipe and recipe != lock.recipe:
            keys = [key for key in recipe.__struct_fields__ if getattr(recipe, key) != getattr(lock.recipe, key)]
            yield f"Dropped a recipe with other {', '.join(keys)}"
    for platform, candidates in earlier.platforms.items():
        entry = lock.platforms.get(platform)
        for published in candidates.published:
            if not entry or published != entry.published:
                is_twin = entry and entry.published and entry.published.identity == published.identity
                reason = "the other side's is of the same toolchain" if is_twin else "it is of another toolchain"
                yield f"{platform}: dropped the published hash {published.sha256}, since {reason}"
        if not entry:
            continue
        later = {each.name: each for each in (entry.with_packages or entry.conda).packages}
        gone = [each for each in candidates.packages if each != later.get(each.name)]
        if moved := [_move(each, later[each.name]) for each in gone if each.name in later]:
            yield f"{platform}: moved {', '.join(moved)}"
        if dropped := [f"{each.name} {each.version}" for each in gone if each.name not in later]:
            yield f"{platform}: dropped {', '.join(dropped)}"


def _move(old: LockedPackage, new: LockedPackage) -> str:
    if old.version != new.version:
        return f"{old.name} from {old.version} to {new.version}"
    if old.file != new.file:
        return f"{old.name} {old.version} from build {old.name_version_build[2]} to {new.name_version_build[2]}"
    return f"{old.file} from SHA-256 {old.sha256[:12]} to {new.sha256[:12]}"
