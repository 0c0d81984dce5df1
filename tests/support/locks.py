"""Locks of a release and of a source whose packages are made up, and merges of locks as git makes them."""

from support.harness import run
from support.tiny_channel import OTHER
from toyforge.base import documents
from toyforge.base.machine import HOST

HERE = HOST.conda_name
TOOLS = ["clangxx==21.1.8", "lld==21.1.8"]


def package(name, version="21.1.8", subdir=HERE):
    sha256 = documents.fingerprint([name, version])
    return {"subdir": subdir, "file": f"{name}-{version}-h0_0.conda", "sha256": sha256, "size": 1}


def conda(specs, *more, platform=HERE):
    packages = [package(spec.partition("=")[0], subdir=platform) for spec in specs]
    packages += [package(*each, platform) for each in more]
    return {"channel": "conda-forge", "platform": platform, "specs": list(specs), "packages": packages}


def with_fmt(lock):
    fmt = package("fmt", "11.1", lock["platform"])
    return lock | {"specs": [*lock["specs"], "fmt>=11"], "packages": [fmt, *lock["packages"]], "added": ["fmt"]}


def release_entry(platform):
    libraries = [("libllvm21", "21.1.8"), ("libllvm15", "15.0.7")]
    return {"conda": with_fmt(conda(["mlir==21.1.8", "llvmdev==21.1.8", *TOOLS], *libraries, platform=platform))}


RELEASE = {
    "pin": {"version": "21.1.8", "packages": ["fmt>=11"]},
    "platforms": {platform: release_entry(platform) for platform in (HERE, OTHER)},
}
SOURCE = {
    "pin": {"commit": "a" * 40, "packages": ["fmt>=11"]},
    "platforms": {HERE: {"conda": conda(TOOLS), "with_packages": with_fmt(conda(TOOLS))}},
    "recipe": {"compiler": "21.1.8", "options": {"A": '}"pin": {]'}, "essential_targets": [], "components": ["a"]},
}


def merged(folder, base, ours, theirs, style="merge"):
    """Return the text that git leaves of a merge."""
    for name, text in {"base": base, "ours": ours, "theirs": theirs}.items():
        (folder / name).write_text(text)
    options = [] if style == "merge" else [f"--{style}"]
    return run("git", "merge-file", "--stdout", *options, "ours", "base", "theirs", cwd=folder).stdout
