"""Points a checkout's `llvm-build` at tiny-llvm/, served on loopback."""

import random
import shutil
import tarfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from support.checkout import Checkout
from support.harness import run
from toyforge.base.files import sha256_of
from toyforge.base.machine import HOST

SOURCE = Path(__file__).with_name("tiny-llvm")
_TOOLS = (
    "clang",
    "clang++",
    "cmake",
    "ninja",
    "ccache",
    "ld.lld",
    f"{HOST.conda_triple}-ar",
    f"{HOST.conda_triple}-ranlib",
)


def patch(old, new, path="llvm/lib/Base.cpp"):
    line = 'const char *base() {{ return "{}"; }}'
    return f"Why.\n\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-{line.format(old)}\n+{line.format(new)}\n"


def borrowed_tools(prebuilt):
    """Return, by path, scripts that start the real tools. They save a download, and keep an export small."""
    return {f"bin/{name}": f'#!/bin/sh\nexec "{prebuilt.prefix}/bin/{name}" "$@"\n'.encode() for name in _TOOLS}


def greeting(prefix):
    return run(Path(prefix) / "bin/greet").check().stdout.strip()


@dataclass
class TinyLLVM:
    checkout: Checkout
    cache: Path
    archive: Path

    @classmethod
    def set_up(cls, checkout, server, padding=0):
        """`padding` is a number of bytes by which to enlarge the archive."""
        archive = server.folder / "tiny.tar.xz"
        with tarfile.open(archive, "w:xz") as tar:
            tar.add(SOURCE, "tiny-21.0.99")
            if padding:
                (noise := server.folder / "noise").write_bytes(random.Random(0).randbytes(padding))
                tar.add(noise, "tiny-21.0.99/noise")
        pins = yaml.safe_load((checkout / "llvm/toolchains.yaml").read_text())
        pins["basic_probes"] = []
        pins["source"] |= {"url": f"{server.url}/tiny.tar.xz", "sha256": sha256_of(archive)}
        pins["source"] |= {"targets": ["greet"], "essential_targets": ["LLVMBase"], "components": ["exports"]}
        (checkout / "llvm/toolchains.yaml").write_text(yaml.safe_dump(pins))
        shutil.rmtree(checkout / "llvm/patches")
        (checkout / "llvm/patches").mkdir()
        return cls(checkout, checkout.use_empty_cache(), archive)

    @property
    def work(self):
        """The folder in which LLVM is built, where there is only one."""
        (folder,) = self.cache.glob("llvm-builds/[!.]*/")
        return folder

    def borrow_tools(self, prebuilt):
        commands = self.checkout("llvm-build", "--dry-run").check().stdout.partition("commands:")[2]
        tools = self.cache / "llvm-builds" / commands.partition("llvm-builds/")[2][:12] / "tools"
        (tools / "bin").mkdir(parents=True)
        for name, script in borrowed_tools(prebuilt).items():
            (tools / name).write_bytes(script)
            (tools / name).chmod(0o755)
        return self

    def build(self, *options):
        return Path(self.checkout("llvm-build", *options).check().stdout.strip())

    def compiled(self):
        """Return the files that were compiled since the last call."""
        log = self.work / "build.log"
        lines = [line for line in log.read_text().splitlines() if "Building CXX" in line and "precompiled" not in line]
        log.write_text("")
        return sorted(Path(line).name.removesuffix(".cpp.o") for line in lines)
