"""The environment that sends compiles through ccache, its remote storage, and distcc."""

import re
import shutil
from pathlib import Path

from toyforge.base.errors import ToolchainError
from toyforge.base.locations import writable_cache
from toyforge.base.settings import Settings

_DISTCC_DEFAULT_SLOTS = 4


def is_shared(settings: Settings) -> bool:
    return bool(settings.ccache_remote or settings.distcc_hosts)


def remote_slots(settings: Settings) -> int:
    """Return how many compiles the distcc hosts take at once."""
    hosts = [word for word in (settings.distcc_hosts or "").split() if not word.startswith(("-", "localhost"))]
    return sum(int(limit[1]) if (limit := re.search(r"/(\d+)", host)) else _DISTCC_DEFAULT_SLOTS for host in hosts)


def ccache_folder(cache: Path) -> Path:
    return writable_cache(cache, "toyforge-ccache")


def precompiled_folder(cache: Path) -> Path:
    return writable_cache(cache, "toyforge-precompiled")


def for_ccache(path: Path) -> str:
    """Spell a path for one of ccache's settings, in which `$` starts a variable."""
    return str(path).replace("$", "$$")


def compiler_cache_environment(settings: Settings, cache: Path, sources: Path) -> dict[str, str]:
    """`sources` is the folder whose own path must not matter to another machine."""
    environment = {"CCACHE_DIR": str(ccache_folder(cache))}
    if is_shared(settings):
        environment |= {
            "TOY_SHARED_COMPILES": "1",
            "CCACHE_BASEDIR": for_ccache(sources),
            "CCACHE_COMPILERCHECK": "content",
        }
    if settings.ccache_remote:
        environment["CCACHE_REMOTE_STORAGE"] = settings.ccache_remote
    if settings.distcc_hosts:
        if not (distcc := shutil.which("distcc")):
            raise ToolchainError(
                "distcc_hosts is set, but distcc is not on PATH", "Install your system's distcc package."
            )
        # distcc does not make its own folder, and without one it quietly compiles everything here.
        state = writable_cache(cache, "distcc")
        state.mkdir(parents=True, exist_ok=True)
        environment |= {
            "CCACHE_PREFIX": distcc,
            "DISTCC_HOSTS": settings.distcc_hosts,
            "DISTCC_DIR": str(state),
        }
    return environment
