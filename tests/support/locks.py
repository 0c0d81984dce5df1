"""For tests of toyforge.lock."""

import json

import zstandard

from support.harness import run
from support.tiny_channel import FILES, add_packages
from toyforge.base.machine import HOST, LOCKABLE

OTHER = next(each for each in LOCKABLE if each != HOST).conda_name


def release(version):
    """Return the tiny channel's packages as those of another LLVM."""
    return FILES | {"llvmdev": {"lib/cmake/llvm/LLVMConfig.cmake": f"set(LLVM_PACKAGE_VERSION {version})\n".encode()}}


def add_package(server, name, version, depends=(), subdirs=(HOST.conda_name, OTHER)):
    for subdir in subdirs:
        (file,) = add_packages(server, {name: {}}, version, subdir)
        path = server.folder / "conda-forge" / subdir / "repodata.json.zst"
        index = json.loads(zstandard.decompress(path.read_bytes()))
        index["packages.conda"][file]["depends"] = list(depends)
        path.write_bytes(zstandard.compress(json.dumps(index).encode()))


def merged(folder, base, ours, theirs, style="merge"):
    """Return the text that git leaves of a merge."""
    for name, text in {"base": base, "ours": ours, "theirs": theirs}.items():
        (folder / name).write_text(text)
    options = [] if style == "merge" else [f"--{style}"]
    return run("git", "merge-file", "--stdout", *options, "ours", "base", "theirs", cwd=folder).stdout
