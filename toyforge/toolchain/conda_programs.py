"""Decides which of the installed packages' programs stay, and makes those work at any path."""

import re
import shlex
from pathlib import Path

import rattler

BAKED_PREFIX = "/toyforge-relocatable"
"""Conda writes the prefix into some files. It is given this one, so that every install is the same."""

_TOOLCHAIN_PACKAGES = re.compile("clang|lld|llvm|mlir|cmake|ninja|ccache|binutils_impl|ld_impl")
_PYTHON_SCRIPT = re.compile(rf"#! ?{BAKED_PREFIX}/bin/(python[\w.]*)\n".encode())
# These programs look for their files under the baked prefix, unless a variable says where they are.
_FILES_BY_VARIABLE = {
    "bison": {"BISON_PKGDATADIR": "share/bison", "M4": "bin/m4"},
    "flex": {"M4": "bin/m4"},
}
_WRAPPED_FOLDER = "libexec/toyforge"


def arrange(folder: Path, records: list[rattler.PrefixRecord], added: tuple[str, ...]) -> None:
    """bin/ goes first on PATH, where a dependency's `clear`, `openssl` or `ld` would hide the user's own."""
    files = {record.name.normalized: [Path(file) for file in record.files] for record in records}
    wanted = set(added) & set(files)
    if any("site-packages" in file.parts for name in wanted for file in files[name]):
        wanted.add("python")
    if wanted & set(_FILES_BY_VARIABLE):
        wanted.add("m4")
    for name in files:
        for program in (folder / file for file in files[name] if file.parts[0] in ("bin", "sbin")):
            if name not in wanted and not _TOOLCHAIN_PACKAGES.match(name):
                program.unlink(missing_ok=True)
            elif name in wanted and program.parent == folder / "bin":
                _start_with_own_python(program)
    for name in wanted & set(_FILES_BY_VARIABLE):
        variables = (f'{variable}="$prefix/{file}"' for variable, file in _FILES_BY_VARIABLE[name].items())
        _wrap(folder / "bin" / name, f"{' '.join(variables)} exec")


def _start_with_own_python(program: Path) -> None:
    if program.is_file() and not program.is_symlink() and (line := _PYTHON_SCRIPT.match(program.read_bytes())):
        # A #! line cannot hold a path that is relative to its file.
        _wrap(program, f'exec "$prefix/bin/{line[1].decode()}"')


def _wrap(program: Path, start: str) -> None:
    """Put a script in the program's place that runs it with the words `start`, which may use `$prefix`."""
    real = program.parents[1] / _WRAPPED_FOLDER / program.name
    real.parent.mkdir(parents=True, exist_ok=True)
    program.rename(real)
    lines = (
        "#!/bin/sh",
        'prefix=$(dirname -- "$(readlink -f -- "$0")")/..',
        f'{start} "$prefix"/{_WRAPPED_FOLDER}/{shlex.quote(program.name)} "$@"',
    )
    program.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    program.chmod(0o755)
