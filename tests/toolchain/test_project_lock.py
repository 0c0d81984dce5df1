"""What toyforge.lock may hold, and what is read from one that is no longer JSON."""

import copy
import json
import random

import msgspec
import pytest
from support.harness import ROOT, run
from support.locks import OTHER, merged

from toyforge.base import documents
from toyforge.base.errors import DocumentError, LaterFormatError
from toyforge.base.machine import HOST
from toyforge.base.settings import LlvmSettings
from toyforge.toolchain.conda.packages import PackageSet
from toyforge.toolchain.lock import Lock
from toyforge.toolchain.project_pin import ProjectPin
from toyforge.toolchain.relock.salvage import salvage
from toyforge.toolchain.site import Site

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


def read(folder, text, pin):
    (folder / "toyforge.lock").write_text(text)
    llvm = LlvmSettings(pin.get("version"), "./llvm" if "commit" in pin else None, pin.get("commit"))
    return ProjectPin(
        Site(ROOT / "llvm", folder), folder / "toyforge.yaml", llvm, tuple(pin.get("packages", ()))
    ).read_lock()


@pytest.mark.parametrize(
    ("sound", "place", "value", "words"),
    [
        (RELEASE, "pin/version", "20.1.8", "21.1.8, not 20.1.8"),
        (RELEASE, "pin/packages", ["fmt>=11", "gtest"], "not solved for gtest"),
        (RELEASE, "pin/packages", ["fmt>=12"], "not solved for fmt>=12"),
        (RELEASE, "pin/packages", [], "adds fmt"),
        (RELEASE, "recipe", SOURCE["recipe"], "`recipe` does not fit"),
        (RELEASE, "HERE", release_entry(OTHER), f"was made for {OTHER}"),
        (RELEASE, f"platforms/{OTHER}", release_entry(HERE), f"was made for {HERE}"),
        (RELEASE, "HERE/conda/packages/0/subdir", OTHER, f"which is for {OTHER}"),
        (RELEASE, "HERE/conda/packages/0", package("zlib"), "lacks fmt>=11"),
        (RELEASE, "HERE/conda/packages/0", package("fmt", "9.1"), "fmt-9.1-h0_0.conda for fmt>=11"),
        (RELEASE, "HERE/conda/packages/1", package("mlir", "20.1.8"), "mlir 20.1.8, not 21.1.8"),
        (RELEASE, "HERE/conda/packages/5", package("libllvm20", "20.1.8"), "libllvm 20.1.8, not 21.1.8"),
        (RELEASE, "HERE/conda/packages/6", package("fmt", "12"), "has fmt twice"),
        (RELEASE, "HERE/conda/packages/6/sha256", package("lld")["sha256"], "to two files"),
        (RELEASE, "HERE/conda/specs/0", "mlir==20.1.8", "not solved for mlir==21.1.8"),
        (RELEASE, "HERE/with_packages", conda(TOOLS), "has `with_packages`"),
        (SOURCE, "HERE", release_entry(HERE), "holds a prebuilt release"),
        (SOURCE, "recipe/compiler", "22.1.0", "21.1.8, not 22.1.0"),
        (SOURCE, "HERE/with_packages", None, "lacks fmt>=11"),
        (SOURCE, "HERE/with_packages/packages/1/sha256", "b" * 64, "not in `with_packages`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lock_that_contradicts_itself(tmp_path, sound, place, value, words):
    read(tmp_path, json.dumps(sound), sound["pin"])
    part = lock = copy.deepcopy(sound)
    *above, last = (int(key) if key.isdigit() else key for key in place.replace("HERE", f"platforms/{HERE}").split("/"))
    for key in above:
        part = part[key]
    part[last] = value
    with pytest.raises(DocumentError, match="contradicts itself") as caught:
        read(tmp_path, json.dumps(lock), lock["pin"])
    assert words in caught.value.cause
    assert "toolchain-lock" in caught.value.remedy


def test_a_key_that_comes_twice(tmp_path):
    text = json.dumps(RELEASE).replace('"version"', '"version": "20.1.8", "version"')
    with pytest.raises(DocumentError, match="`version` twice"):
        read(tmp_path, text, RELEASE["pin"])


@pytest.mark.parametrize("path", sorted((ROOT / "llvm/locks").glob("prebuilt*.json")), ids=lambda path: path.stem)
def test_real_packages_make_no_contradiction(tmp_path, path):
    real = msgspec.to_builtins(documents.read(path, PackageSet))
    lock = {"pin": {"version": real["specs"][0].partition("==")[2]}, "platforms": {real["platform"]: {"conda": real}}}
    read(tmp_path, json.dumps(lock), lock["pin"])


def salvaged(folder, text):
    (folder / "toyforge.lock").write_text(text)
    return salvage(folder / "toyforge.lock")


@pytest.mark.parametrize("layout", [{}, {"indent": 2}, {"indent": 1, "sort_keys": True}])
def test_all_of_a_sound_lock_is_salvaged_in_any_layout(tmp_path, layout):
    stored = json.loads(run("tar", "-xOf", ROOT / "tests/stored/pinned.1.tar.gz", "toyforge.lock").check().stdout)
    for content in (stored, RELEASE, SOURCE):
        found = salvaged(tmp_path, json.dumps(content, **layout))
        lock = documents.read(tmp_path / "toyforge.lock", Lock)
        assert (found.damaged_sides, found.recipes) == (0, [lock.recipe] if lock.recipe else [])
        assert (found.versions + found.sources, *found.specs) == (
            [lock.pin.version or lock.pin.commit],
            *lock.pin.packages,
        )
        for platform, entry in lock.platforms.items():
            for key, candidates in vars(found.platforms[platform]).items():
                assert candidates == list(filter(None, [getattr(entry, key)]))


def test_a_lock_that_is_cut_anywhere_is_known_to_be(tmp_path):
    text = json.dumps(SOURCE, indent=2)
    assert [end for end in range(0, len(text), 7) if salvaged(tmp_path, text[:end]).whole_sides] == []


def test_one_side_of_a_later_format(tmp_path):
    with pytest.raises(LaterFormatError):
        salvaged(tmp_path, '{\n<<<<<<< ours\n"format": 1,\n=======\n"format": 2,\n>>>>>>> theirs\n"pin": {}}')


def changed(chance):
    """Return RELEASE with a few packages added or moved, and perhaps a published hash."""
    lock = copy.deepcopy(RELEASE)
    for platform, entry in lock["platforms"].items():
        packages = entry["conda"]["packages"]
        for _ in range(chance.randrange(4)):
            start = chance.randrange(len(packages) + 1)
            new = package(chance.choice(["fmt", "gtest", "zlib"]), str(chance.randrange(99)), platform)
            packages[start : start + chance.randrange(2)] = [new]
        if chance.randrange(2):
            entry["published"] = {"identity": "1" * 64, "sha256": chance.randbytes(32).hex()}
    return lock


@pytest.mark.parametrize("style", ["merge", "diff3", "zdiff3", "union"])
def test_all_that_either_side_brought_to_a_merge_is_salvaged(tmp_path, style):
    for seed in range(40):
        sides = [changed(random.Random(f"{seed} {side}")) for side in ("ours", "theirs")]
        found = salvaged(tmp_path, merged(tmp_path, *(json.dumps(each, indent=2) for each in (RELEASE, *sides)), style))
        for side in sides:
            for platform, entry in side["platforms"].items():
                kept, base = found.platforms[platform], RELEASE["platforms"][platform]["conda"]["packages"]
                new = [each for each in entry["conda"]["packages"] if each not in base]
                assert [each for each in new if each not in msgspec.to_builtins(kept.packages)] == [], seed
                assert entry.get("published") in [None, *msgspec.to_builtins(kept.published)], seed
