"""The seven compilers, cross-built against Debian's arm64 MLIR 22, with the examples run under qemu-user.

This downloads the packages through apt's mirrors, installs nothing, and runs only when it is named.
"""

import os
import shlex
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.harness import ROOT, require, run, toyforge

from toyforge.tasks.projects import open_toy
from toyforge.tutorial.examples import check
from toyforge.tutorial.examples.cases import find_cases

PACKAGES = ("libmlir-22-dev", "mlir-22-tools", "llvm-22-dev", "libstdc++-12-dev", "zlib1g-dev", "libzstd-dev")
CHAPTERS = range(1, 8)


def write_script(path, *words):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, words))} "$@"\n')
    path.chmod(0o755)
    return path


def emulated(sysroot, program):
    return (require("qemu-aarch64-static"), "-L", sysroot, program)


@pytest.fixture(scope="module")
def sysroot(tmp_path_factory):
    state, root = tmp_path_factory.mktemp("apt"), tmp_path_factory.mktemp("sysroot")
    for folder in ("lists/partial", "archives/partial"):
        (state / folder).mkdir(parents=True)
    (state / "status").touch()
    options = {"APT::Architecture": "arm64", "APT::Architectures::": "arm64", "Debug::NoLocking": "true"}
    options |= {"Dir::State": state, "Dir::State::status": state / "status", "Dir::Cache": state}
    apt = [require("apt-get"), "-qq", *(f"-o{name}={value}" for name, value in options.items())]
    run(*apt, "update").check()
    run(*apt, "install", "--download-only", "--no-install-recommends", *PACKAGES).check()
    for package in state.glob("archives/*.deb"):
        run("dpkg-deb", "--extract", package, root).check()
    for link in filter(Path.is_symlink, list(root.rglob("*"))):
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))
    tablegen = root / "usr/lib/llvm-22/bin/mlir-tblgen"
    write_script(tablegen, *emulated(root, tablegen.rename(tablegen.with_suffix(".arm64"))))
    return root


@pytest.fixture(scope="module")
def programs(sysroot, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cross")
    tools = Path(toyforge("toolchain-install", "--name", "prebuilt-22").check().stdout.strip()) / "toolchain/bin"
    cross = ["--no-default-config", "--target=aarch64-linux-gnu"]
    cross += [f"--sysroot={sysroot}", f"--gcc-toolchain={sysroot}/usr"]
    variables = {
        "CMAKE_SYSTEM_NAME": "Linux",
        "CMAKE_SYSTEM_PROCESSOR": "aarch64",
        "CMAKE_FIND_ROOT_PATH": sysroot,
        "CMAKE_FIND_ROOT_PATH_MODE_PROGRAM": "NEVER",
        **{f"CMAKE_FIND_ROOT_PATH_MODE_{kind}": "ONLY" for kind in ("INCLUDE", "LIBRARY", "PACKAGE")},
        "CMAKE_PREFIX_PATH": "/usr/lib/llvm-22",
        "CMAKE_C_COMPILER": write_script(folder / "bin/clang", tools / "clang", *cross),
        "CMAKE_CXX_COMPILER": write_script(folder / "bin/clang++", tools / "clang++", *cross),
        "CMAKE_EXE_LINKER_FLAGS": "-fuse-ld=lld",
        "CMAKE_MAKE_PROGRAM": tools / "ninja",
        "TOY_PYTHON": sys.executable,
    }
    tree = folder / "build/trees/arm64"
    run(tools / "cmake", "-GNinja", "-S", ROOT, "-B", tree, *(f"-D{k}={v}" for k, v in variables.items())).check()
    run(tools / "ninja", "-C", tree, "-j2").check()
    return {chapter: tree / f"bin/toyc-chapter{chapter}" for chapter in CHAPTERS}


def test_the_examples(sysroot, programs, tmp_path, monkeypatch):
    aarch64 = (183).to_bytes(2, "little")
    assert {program.read_bytes()[18:20] for program in programs.values()} == {aarch64}
    scripts = {
        f"toyc-ch{n}": write_script(tmp_path / path.name, *emulated(sysroot, path)) for n, path in programs.items()
    }
    monkeypatch.setattr(check, "build", lambda *_: SimpleNamespace(outputs=scripts, tree=tmp_path))
    toy = open_toy()
    verdicts = check.check_examples(toy, find_cases(toy.examples, toy.catalog, CHAPTERS))
    assert check.as_run(verdicts).failures == []
    assert {case.stage for case in verdicts} >= {"ast", "mlir", "llvm", "jit"}
    print(f"{len(verdicts)} passed on arm64")
