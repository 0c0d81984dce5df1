"""What is read from a toyforge.lock that is no longer JSON. Hundreds of cases, so they call the reader directly."""

import copy
import json
import random

import msgspec
import pytest
from support.harness import ROOT, run
from support.locks import RELEASE, SOURCE, merged, package

from toyforge.base import documents
from toyforge.base.errors import LaterFormatError
from toyforge.toolchain.lock import Lock
from toyforge.toolchain.relock.salvage import salvage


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
