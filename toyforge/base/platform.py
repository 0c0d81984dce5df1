"""All that depends on the system and the processor."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Platform:
    system: str
    machine: str
    """As `uname -m` prints it."""

    @property
    def conda_name(self) -> str:
        return f"{self.system}-{'64' if self.machine == 'x86_64' else self.machine}"

    @property
    def conda_triple(self) -> str:
        """What the names of conda's binutils, and of its sysroot's folder, start with."""
        return f"{self._processor}-conda-linux-gnu"

    @property
    def system_include_folders(self) -> tuple[str, ...]:
        return ("/usr/local/include", f"/usr/include/{self._processor}-linux-gnu", "/usr/include")

    @property
    def system_library_folders(self) -> tuple[str, ...]:
        return ("/usr/local/lib", f"/usr/lib/{self._processor}-linux-gnu", "/usr/lib64", "/usr/lib")

    @property
    def _processor(self) -> str:
        """As a target triple spells it."""
        return self.machine.replace("ppc", "powerpc")


HOST = Platform(os.uname().sysname.lower(), os.uname().machine)
LOCKABLE = tuple(Platform("linux", machine) for machine in ("x86_64", "aarch64", "ppc64le"))
