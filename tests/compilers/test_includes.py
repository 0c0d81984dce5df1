"""Parses the sources that no other test builds without precompiled headers, which would hide a missing include."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.harness import ROOT, run

from toyforge.tutorial.generator.catalog import load_catalog, take_inventory

pytestmark = pytest.mark.slow

# Most of the time goes to MLIR's headers, so templates that nothing uses are skipped.
ONLY_PARSE = ["-fsyntax-only", "-w", "-fdelayed-template-parsing"]
QUICK_MALLOC = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=67108864:glibc.malloc.tcache_count=1000"}


def parse_alone(source, with_flags_of=None):
    compiles = json.loads((ROOT / "build/compile_commands.json").read_text())
    entry = next(each for each in reversed(compiles) if each["file"].endswith(f"/{with_flags_of or source}"))
    words = shlex.split(entry["command"])
    if "-include-pch" in words:
        start = words.index("-include-pch")
        del words[start : start + 2]
    if with_flags_of:
        words[words.index(entry["file"])] = source
    run(*words, *ONLY_PARSE, cwd=entry["directory"], env=QUICK_MALLOC).check()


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
