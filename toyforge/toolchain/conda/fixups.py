"""Turns freshly installed packages into a toolchain that works at any path, and hides none of the user's programs."""

import re
import shlex
from collections.abc import Mapping
from pathlib import Path

from toyforge.base.files import write_if_changed
from toyforge.base.machine import HOST
from toyforge.toolchain.model import has_clang_before_20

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


def fix_up(folder: Path, files: Mapping[str, list[str]], added: tuple[str, ...]) -> None:
    """`files` are those of each package, by its name. `added` names the packages that a project asked for."""
    _arrange_programs(folder, files, added)
    _relocate_pkg_config_files(folder)
    if (folder / "lib/cmake/mlir").is_dir() and not any(folder.glob("lib/libMLIR.so.*")):
        _drop_users_of_shared_mlir(folder)
    if has_clang_before_20(folder):
        _configure_clang(folder)


def _arrange_programs(folder: Path, files: Mapping[str, list[str]], added: tuple[str, ...]) -> None:
    """bin/ goes first on PATH, where a dependency's `clear`, `openssl` or `ld` would hide the user's own."""
    wanted = set(added) & set(files)
    if any("site-packages/" in file for name in wanted for file in files[name]):
        wanted.add("python")
    if wanted & set(_FILES_BY_VARIABLE):
        wanted.add("m4")
    for name in files:
        for program in (folder / file for file in files[name] if file.startswith(("bin/", "sbin/"))):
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


def _relocate_pkg_config_files(folder: Path) -> None:
    for path in folder.glob("*/pkgconfig/*.pc"):
        if not path.is_symlink():
            write_if_changed(path, path.read_bytes().replace(BAKED_PREFIX.encode(), b"${pcfiledir}/../.."))


def _configure_clang(folder: Path) -> None:
    """An older clang comes with no configuration file, or with one that holds the prefix and so cannot be moved."""
    options = [f"--sysroot=<CFGDIR>/../{HOST.conda_triple}/sysroot", "-isystem <CFGDIR>/../include"]
    options += [f"-Wl,{option},<CFGDIR>/../lib" for option in ("-L", "-rpath", "-rpath-link")]
    for driver in ("clang", "clang++", "clang-cpp"):
        write_if_changed(folder / f"bin/{HOST.conda_triple}-{driver}.cfg", "\n".join([*options, ""]).encode())


def _drop_users_of_shared_mlir(folder: Path) -> None:
    """Without it, some programs cannot start, CMake refuses the package for its missing files, and no JIT links."""
    for program in folder.glob("bin/mlir-*"):
        if b"libMLIR.so" in program.read_bytes():
            program.unlink()
    edits = {
        "MLIRTargets-release.cmake": (rb"(?m)^list\(APPEND _cmake_import_check_files.*(/bin/mlir-|\.so\.).*$", b""),
        "MLIRTargets.cmake": (
            rb'(\(MLIRExecutionEngine PROPERTIES\s+INTERFACE_LINK_LIBRARIES "LLVM;)MLIR"',
            rb'\1MLIRExecutionEngineUtils;MLIRTargetLLVMIRExport"',
        ),
    }
    for name, (pattern, replacement) in edits.items():
        path = folder / "lib/cmake/mlir" / name
        write_if_changed(path, re.sub(pattern, replacement, path.read_bytes()))
