"""The environment that sends compiles through ccache, its remote storage, and distcc."""

import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from toyforge.base.errors import ToolchainError
from toyforge.base.locations import writable_cache
from toyforge.base.settings import Settings

_DISTCC_DEFAULT_SLOTS = 4


@dataclass(frozen=True)
class CompilerCache:
    enabled: bool = True
    remote: str | None = None
    distcc_hosts: str | None = None

    @classmethod
    def of(cls, settings: Settings) -> Self:
        return cls(settings.ccache, settings.ccache_remote, settings.distcc_hosts)

    @property
    def is_shared(self) -> bool:
        """Whether other machines take part in the compiles."""
        return bool(self.remote or self.distcc_hosts)

    @property
    def remote_slots(self) -> int:
        """How many compiles the distcc hosts take at once."""
        hosts = [word for word in (self.distcc_hosts or "").split() if not word.startswith(("-", "localhost"))]
        limits = (re.search(r"/(\d+)", host) for host in hosts)
        return sum(int(limit[1]) if limit else _DISTCC_DEFAULT_SLOTS for limit in limits)

    def variables(self, cache: Path, sources: Path) -> dict[str, str]:
        """`sources` is the folder whose own path must not matter to another machine."""
        variables = {"CCACHE_DIR": str(ccache_folder(cache))}
        if self.is_shared:
            variables |= {
                "TOY_SHARED_COMPILES": "1",
                "CCACHE_BASEDIR": for_ccache(sources),
                "CCACHE_COMPILERCHECK": "content",
            }
        if self.remote:
            variables["CCACHE_REMOTE_STORAGE"] = self.remote
        if self.distcc_hosts:
            variables |= _distcc_variables(self.distcc_hosts, cache)
        return variables


def ccache_folder(cache: Path) -> Path:
    return writable_cache(cache, "toyforge-ccache")


def precompiled_folder(cache: Path) -> Path:
    return writable_cache(cache, "toyforge-precompiled")


def for_ccache(path: Path) -> str:
    """Spell a path for one of ccache's settings, in which `$` starts a variable."""
    return str(path).replace("$", "$$")


def _distcc_variables(hosts: str, cache: Path) -> dict[str, str]:
    if not (distcc := shutil.which("distcc")):
        raise ToolchainError("distcc_hosts is set, but distcc is not on PATH", "Install your system's distcc package.")
    # distcc does not make its own folder, and without one it quietly compiles everything here.
    state = writable_cache(cache, "distcc")
    state.mkdir(parents=True, exist_ok=True)
    return {"CCACHE_PREFIX": distcc, "DISTCC_HOSTS": hosts, "DISTCC_DIR": str(state)}
