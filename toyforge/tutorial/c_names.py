"""Asks the C compiler whether C and C++ programs can declare a name."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.process.command import Finished

# Those of ISO C, then those of POSIX, and glibc's that are in common use.
_HEADERS = """
    assert complex ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg stdatomic
    stdbit stdbool stdckdint stddef stdint stdio stdlib stdnoreturn string tgmath threads time uchar wchar wctype

    aio arpa/inet dirent dlfcn endian fcntl fnmatch ftw glob grp iconv langinfo libgen libintl monetary mqueue net/if
    netdb netinet/in netinet/tcp poll pthread pwd regex sched search semaphore spawn strings sys/ipc sys/mman sys/msg
    sys/resource sys/select sys/sem sys/shm sys/socket sys/stat sys/statvfs sys/time sys/times sys/types sys/uio sys/un
    sys/utsname sys/wait syslog termios unistd utime utmpx wordexp

    alloca err error getopt malloc sys/ioctl
""".split()  # noqa: SIM905
_INCLUDES = "#define _GNU_SOURCE\n" + "".join(
    f"#if __has_include(<{header}.h>)\n#include <{header}.h>\n#endif\n" for header in _HEADERS
)
_LANGUAGES = {
    "C": (("-xc", "-std=gnu2x"), _INCLUDES),
    "C++": (("-xc++", "-std=gnu++2b"), "namespace std {}\n"),
}


def require_free_names(names: Sequence[str], run_c_compiler: Callable[..., Finished], scratch: Path) -> None:
    """Refuse a keyword of either language, and whatever the compiler or the C library's headers define."""
    source = scratch / "names.c"
    for language, (flags, start) in _LANGUAGES.items():
        source.write_text(start + "".join(map(_trial, names)), encoding="utf-8")
        result = run_c_compiler("-fsyntax-only", *flags, source)
        if taken := re.search(r"(?m)^name (\w+):\d+:\d+: error", result.stderr):
            raise UsageError(
                f"cannot export `{taken[1]}`, which is a keyword of {language} or a name of its library",
                "Give the function another name.",
            )
        if result.status:
            raise ToyforgeError(f"the exported names could not be checked:\n{result.stderr.rstrip()}")


def _trial(name: str) -> str:
    """Nothing else may share an enumerator's name, where a function may be declared again or overloaded."""
    return f'#line 1 "name {name}"\n#ifdef {name}\n#error\n#endif\nenum {{ {name} }};\n'
