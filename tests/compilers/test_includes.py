"""Parses the sources that no other test builds without precompiled headers, which would hide a missing include."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

from support.harness import ROOT, run

from toyforge.tutorial.generator.catalog import load_catalog, take_inventory


def parse_alone(source, with_flags_of=None):
    compiles = json.loads((ROOT / "build/compile_commands.json").read_text())
    entry = next(each for each in reversed(compiles) if each["file"].endswith(f"/{with_flags_of or source}"))
    words = shlex.split(entry["command"])
    if "-include-pch" in words:
        start = words.index("-include-pch")
        del words[start : start + 2]
    if with_flags_of:
        words[words.index(entry["file"])] = source
    run(*words, "-fsyntax-only", cwd=entry["directory"]).check()


def test_each_source_of_chapters_8_and_9(later_compilers):
    catalog = load_catalog(ROOT / "toy")
    later = catalog.features_of(9).keys() - catalog.features_of(7).keys()
    owners = take_inventory(ROOT / "toy", catalog).owners
    sources = [name for name, owner in owners.items() if owner in later and name.endswith(".cpp")]
    assert "lib/Native/Export.cpp" in sources
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(parse_alone, sources))


def test_the_fuzz_target(later_compilers):
    parse_alone(ROOT / "tests/fuzz/FuzzFrontend.cpp", with_flags_of="lib/Driver/IRFiles.cpp")
