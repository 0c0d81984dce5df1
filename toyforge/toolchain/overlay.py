"""A folder of links over a toolchain, with all that ordinary MLIR projects expect of an LLVM install.

It lies beside the toolchain, not in it, so it serves any: one that is read-only, imported, or the system's.
"""

import importlib.util
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from toyforge.base import documents
from toyforge.base.file_locks import remove_if_idle, temporary_folder
from toyforge.base.files import sha256_of
from toyforge.base.locations import writable_cache
from toyforge.base.machine import HOST
from toyforge.toolchain import overlay_modules
from toyforge.toolchain.model import TOOLCHAIN_LINK, TOOLS_FOLDER, Toolchain, cmake_config, has_clang_before_20
from toyforge.toolchain.parts import folders, kinds
from toyforge.toolchain.site import Site

IMAGE_OVERLAY = Path("/opt/toyforge/overlay")
LAUNCHER = "toyforge-compile"
PARTS_LINK = "parts"
PARTS_LIST = "parts.json"

_FOLDER_NAME = "toyforge-overlays"
# Lit needs psutil for a time limit. That keeps to Python's stable ABI, so it serves whichever Python a project chooses.
_PYTHON_PACKAGES = ("lit", "psutil")
# Lit's module and function, and the module and function of llvm/overlay/ that wrap it.
_WRAPPED_IN_LIT = (
    ("main", "main", "recording", "recorded"),
    ("TestRunner", "getDefaultSubstitutions", "plain_paths", "substituting_plain_paths"),
    ("TestRunner", "_runShTest", "capturing", "capturing"),
    ("TestRunner", "_runShTest", "plain_paths", "running_on_plain_paths"),
)
# Conda has these only under their versioned names. Tests load MLIR's, and LLVM's link lines name the others.
_NEEDS_A_PLAIN_NAME = re.compile(r"(lib(?:MLIR|mlir_\w+|clang-cpp|z|xml2)\.so)\..*")
_OF_A_PACKAGE = re.compile(r"original|Toyforge.*|(LLVM|MLIR)(Config|Exports|Targets).*")
# As Debian names them.
_NEED_A_VERSIONED_NAME = ("FileCheck", "count", "llvm-config", "mlir-opt", "mlir-tblgen", "mlir-translate", "not")


class PartsList(msgspec.Struct):
    """What an overlay says of its toolchain's parts, to toyforge and to ToyforgeParts.cmake."""

    lacking: list[str]
    python: str
    """The interpreter for bindings, from the top of the overlay."""


def ensure_overlay(site: Site, toolchain: Toolchain) -> Path:
    """Return the toolchain's overlay in the cache. Its name follows from its links and files, which never change."""
    if (IMAGE_OVERLAY / TOOLCHAIN_LINK).resolve() == toolchain.prefix:
        return IMAGE_OVERLAY
    templates = sorted(path for path in (site.data / "overlay").rglob("*.*") if path.suffix != ".pyc")
    code = map(Path, (__file__, overlay_modules.__file__, kinds.__file__))
    sources = [*templates, *code, *(_package(name) / "__init__.py" for name in _PYTHON_PACKAGES)]
    parts = folders.folder_for(site.cache, toolchain)
    inputs = [toolchain.manifest.identity, str(parts), _python(), str(_find(toolchain, "clang"))]
    inputs += site.catalog.release_sources
    name = f"{toolchain.manifest.name}-{documents.fingerprint([*inputs, *map(sha256_of, sources)])[:12]}"
    overlay = writable_cache(site.cache, _FOLDER_NAME) / name
    if not overlay.exists():
        remove_orphans(site.cache)
        write_overlay(site, toolchain, overlay, parts)
    return overlay


def remove_orphans(cache: Path) -> None:
    """Remove the overlays whose toolchain has gone."""
    for overlay in writable_cache(cache, _FOLDER_NAME).glob("*/"):
        # Inside the image, the host's toolchains may be out of sight.
        is_gone = (overlay / TOOLCHAIN_LINK).is_symlink() and not (overlay / TOOLCHAIN_LINK).exists()
        if is_gone and not IMAGE_OVERLAY.exists():
            remove_if_idle(overlay)


def variables_of(overlay: Path, toolchain: Toolchain) -> dict[str, str]:
    """Return what leads CMake, and a shell, to the overlay. The Dockerfile sets the same."""
    compilers = {"CC": "clang", "CXX": "clang++"} if (overlay / "clang.cfg").exists() else {}
    # A source toolchain has a project's own packages beside its tools.
    prefixes = [toolchain.prefix, overlay, *toolchain.prefix.glob(TOOLS_FOLDER)]
    return {
        "PATH": f"{overlay / 'bin'}{os.pathsep}{toolchain.search_path}",
        "CMAKE_PREFIX_PATH": os.pathsep.join(map(str, prefixes)),
        "LLVM_DIR": str(overlay / "lib/cmake/llvm"),
        "MLIR_DIR": str(overlay / "lib/cmake/mlir"),
        **compilers,
    }


def write_overlay(site: Site, toolchain: Toolchain, overlay: Path, parts: Path) -> None:
    """Make `overlay` in one step. `parts` is the folder that will get the parts which the toolchain lacks."""
    templates, lacking = site.data / "overlay", kinds.lacked_by(toolchain, site.catalog)
    with temporary_folder(overlay.parent, ".draft-") as folder:
        draft = folder / "overlay"
        _write_lit(templates, draft / "python")
        (draft / TOOLCHAIN_LINK).symlink_to(toolchain.prefix)
        _write_programs(templates, toolchain, draft, overlay, kinds.CLANGD in lacking)
        _write_libraries(templates, toolchain, draft / "lib")
        _write_trees(templates, toolchain, draft)
        _write_parts(toolchain, lacking, draft, parts)
        # CMake finds nanobind/cmake/ in a prefix, but not among Python's packages.
        for package in _of_packages(toolchain, "lib/python3.*/site-packages/nanobind")[:1]:
            (draft / package.name).symlink_to(package)
        _link_missing(draft, [toolchain.prefix])
        try:
            draft.rename(overlay)
        except OSError:
            if not overlay.exists():  # Otherwise another run has made the same.
                raise


def _write_lit(templates: Path, packages: Path) -> None:
    for name in _PYTHON_PACKAGES:
        shutil.copytree(_package(name), packages / name, ignore=shutil.ignore_patterns("__pycache__"))
    for module, function, ours, wrapper in _WRAPPED_IN_LIT:
        shutil.copyfile(templates / f"{ours}.py", packages / f"lit/{ours}.py")
        file = packages / f"lit/{module}.py"
        text = file.read_text(encoding="utf-8")
        file.unlink()  # The copy of a read-only file is read-only.
        ending = f"from lit.{ours} import {wrapper}\n{function} = {wrapper}({function})\n"
        file.write_text(f"{text}\n{ending}", encoding="utf-8")


def _write_programs(templates: Path, toolchain: Toolchain, draft: Path, overlay: Path, lacks_clangd: bool) -> None:
    programs = draft / "bin"
    programs.mkdir()
    # The second line is a command for sh and a string for Python: a #! line cannot hold a path with a space.
    python = f"${{TOY_LIT_PYTHON:-{shlex.quote(_python())}}}"
    lit = f"""''':'; python={python}; exec "$python" "$0" "$@"\n'''\n""" + (templates / "lit.py").read_text(
        encoding="utf-8"
    )
    scripts = {"lit": lit, "llvm-lit": lit, LAUNCHER: (templates / "compile.sh").read_text(encoding="utf-8")}
    if clang := _find(toolchain, "clang"):
        if _find(toolchain, "ld.lld"):
            scripts["toyforge-link"] = (templates / "link.sh").read_text(encoding="utf-8")
        _write_system_headers(templates, toolchain, draft / "system-include")
        (draft / "compiler").symlink_to(clang)
        (draft / "clang.cfg").write_text(_clang_options(toolchain, clang), encoding="utf-8")
        for name in ("clang", "clang++"):
            real, config = (shlex.quote(str(path)) for path in (clang.with_name(name), overlay / "clang.cfg"))
            scripts[name] = f'case $1 in -cc1*) exec {real} "$@" ;; esac\nexec {real} --config {config} "$@"\n'
    # clangd learns where the C++ library's headers are by asking the compiler, if it is allowed to.
    drivers = "--query-driver=" + ",".join(f"{each}/clang*" for each in (overlay / "bin", *toolchain.tool_folders))
    if clangd := _find(toolchain, "clangd", on_path=False):
        scripts["clangd"] = f'exec {shlex.join([str(clangd), drivers])} "$@"\n'
    elif lacks_clangd:
        paths = f"overlay={shlex.quote(str(overlay))} drivers={shlex.quote(drivers)}\n"
        scripts["clangd"] = paths + (templates / "clangd.sh").read_text(encoding="utf-8")
    if llvm_config := _find(toolchain, "llvm-config", on_path=False):
        paths = f"overlay={shlex.quote(str(overlay))} real={shlex.quote(str(llvm_config))}\n"
        scripts["llvm-config"] = paths + (templates / "llvm-config.sh").read_text(encoding="utf-8")
    for name, script in scripts.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}", encoding="utf-8")
        (programs / name).chmod(0o755)
    _link_missing(programs, toolchain.tool_folders)
    major = toolchain.manifest.version.partition(".")[0]
    for name in _NEED_A_VERSIONED_NAME:
        if (programs / name).exists() and not os.path.lexists(programs / f"{name}-{major}"):
            (programs / f"{name}-{major}").symlink_to(name)


def _write_system_headers(templates: Path, toolchain: Toolchain, folder: Path) -> None:
    folder.mkdir()
    # Debian has LLVM's headers in /usr/include/llvm-MAJOR too, and editors then write that into an #include.
    (folder / f"llvm-{toolchain.manifest.version.partition('.')[0]}").symlink_to(toolchain.prefix / "include")
    shutil.copytree(templates / "include", folder, copy_function=shutil.copyfile, dirs_exist_ok=True)


def _clang_options(toolchain: Toolchain, clang: Path) -> str:
    """Return a configuration file for clang."""
    options = ["-fuse-ld=lld"] if _find(toolchain, "ld.lld") else []
    if (clang.parents[1] / HOST.conda_triple / "sysroot").is_dir():
        # Conda's sysroot hides the system's headers and libraries. They must come after its own C library's.
        includes = ("<CFGDIR>/system-include", *HOST.system_include_folders)
        options += [f"-idirafter {folder}" for folder in includes]
        for_links = [f"-Wl,-L,{folder}" for folder in ("<CFGDIR>/lib", *HOST.system_library_folders)]
        # The system's libraries use a newer C library than the sysroot's, and find it when they run.
        for_links.append("-Wl,--allow-shlib-undefined")
        # From clang 20 on, an option that starts with `$` comes last, and only in a link.
        options += for_links if has_clang_before_20(clang.parents[1]) else [f"${option}" for option in for_links]
    return "".join(f"{option}\n" for option in options)


def _write_libraries(templates: Path, toolchain: Toolchain, libraries: Path) -> None:
    has_mlir = any(toolchain.prefix.glob("lib*/cmake/mlir/MLIRConfig.cmake"))
    for package in ("llvm", "mlir") if has_mlir else ("llvm",):
        name = f"{package.upper()}Config.cmake"
        original = cmake_config(toolchain.prefix, package, name)
        folder = libraries / "cmake" / package
        folder.mkdir(parents=True)
        shutil.copyfile(templates / name, folder / name)
        (folder / "original").symlink_to(original)
        _link_missing(folder, [original.parent])
    for module in ("ToyforgeChecks.cmake", "ToyforgeParts.cmake"):
        shutil.copyfile(templates / module, libraries / "cmake/llvm" / module)
    options = libraries / "cmake/llvm/HandleLLVMOptions.cmake"
    if options.exists():
        options.rename(options.with_name("original-options"))
        shutil.copyfile(templates / options.name, options)
    overlay_modules.change_modules(libraries / "cmake")
    _link_missing(libraries / "cmake", [original.parents[1]])
    _link_missing(libraries, [original.parents[2]])
    for path in sorted(libraries.iterdir()):
        if (versioned := _NEEDS_A_PLAIN_NAME.fullmatch(path.name)) and not os.path.lexists(libraries / versioned[1]):
            (libraries / versioned[1]).symlink_to(path.name)
    # With these scripts for the linker, LLVM's `add_unittest` takes the GoogleTest that the project has chosen.
    mock = next(iter(_of_packages(toolchain, "lib/libgmock.so")), None)
    if mock and not any(libraries.glob("libllvm_gtest.*")):
        for name, parts in (("llvm_gtest", ("gmock", "gtest")), ("llvm_gtest_main", ("gmock_main",))):
            files = " ".join(f'"{mock.parent}/lib{part}.so"' for part in parts)
            (libraries / f"lib{name}.so").write_text(f"INPUT({files})\n", encoding="utf-8")


def _of_packages(toolchain: Toolchain, pattern: str) -> list[Path]:
    """A source toolchain has a project's own packages beside its tools."""
    return sorted([*toolchain.prefix.glob(pattern), *toolchain.prefix.glob(f"{TOOLS_FOLDER}/{pattern}")])


def _write_trees(templates: Path, toolchain: Toolchain, draft: Path) -> None:
    """Add what projects look for in LLVM's source and build folders, as far as an install has it."""
    modules = (path for package in ("mlir", "llvm") for path in draft.glob(f"lib/cmake/{package}/*"))
    links = {draft / "cmake/modules" / path.name: path for path in modules if not _OF_A_PACKAGE.fullmatch(path.name)}
    links[draft / "utils/lit/lit.py"] = draft / "bin/lit"
    links[draft / "utils/lit/lit"] = draft / "python/lit"
    if not (toolchain.prefix / "tools/mlir").exists():
        links[draft / "tools/mlir/include"] = draft / "include"
    # These are folders, not links, so that `..` leads from one to the others.
    for tree in ("build", "llvm", "mlir"):
        links |= {draft / tree / name: draft / name for name in ("bin", "cmake", "include", "lib", "tools", "utils")}
    for link, target in links.items():
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(os.path.relpath(target, link.parent))
    shutil.copyfile(templates / "StandIn.cmake", draft / "llvm/CMakeLists.txt")
    (draft / "install").symlink_to("build")
    # A toolchain that is a build folder of LLVM has these itself, and a source toolchain has the first.
    for name in ("tools", "utils", "cmake"):
        (draft / name).mkdir(exist_ok=True)
        _link_missing(draft / name, toolchain.prefix.glob(f"{name}/"))


def _write_parts(toolchain: Toolchain, lacking: list[kinds.Part], draft: Path, parts: Path) -> None:
    """Each of these links leads nowhere until its part is made."""
    (draft / PARTS_LINK).symlink_to(parts)
    for part in lacking:
        for name, file in kinds.links_to(part, toolchain.manifest.version).items():
            # A folder that is a link is the toolchain's own.
            if not os.path.lexists(link := draft / name) and link.resolve().is_relative_to(draft.resolve()):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(os.path.relpath(draft / PARTS_LINK / file, link.parent))
    # A project that has packages for Python has an interpreter with them.
    own = _of_packages(toolchain, "bin/python3") if toolchain.manifest.kind != "external" else []
    python = (
        TOOLCHAIN_LINK / own[0].relative_to(toolchain.prefix)
        if own
        else Path(PARTS_LINK, kinds.PYTHON.name, "bin/python3")
    )
    (draft / PARTS_LIST).write_bytes(msgspec.json.encode(PartsList([part.name for part in lacking], str(python))))


def _link_missing(folder: Path, sources: Iterable[Path]) -> None:
    for path in (path for source in sources for path in source.iterdir()):
        if not os.path.lexists(folder / path.name):
            (folder / path.name).symlink_to(path)


def _find(toolchain: Toolchain, program: str, on_path: bool = True) -> Path | None:
    """Return the toolchain's own program, or else the system's. An overlay's would only lead to another."""
    others = os.get_exec_path() if on_path else []
    folders = [
        *toolchain.tool_folders,
        *(each for each in others if not Path(each, "..", TOOLCHAIN_LINK).is_symlink()),
    ]
    found = shutil.which(program, path=os.pathsep.join(map(str, folders)))
    return Path(found).absolute() if found else None


def _python() -> str:
    """Return the interpreter behind toyforge's environment, which stays where it is when a checkout moves."""
    return os.path.realpath(sys.executable)


def _package(name: str) -> Path:
    spec = importlib.util.find_spec(name)
    assert spec and spec.origin, f"{name} is one of toyforge's requirements"
    return Path(spec.origin).parent
