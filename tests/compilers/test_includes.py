"""Toy's precompiled headers would hide a missing include. test_new_project.py builds chapter 7 without them."""

import json
import shlex
from concurrent.futures import ThreadPoolExecutor

from support.harness import ROOT, run

from toyforge.toy.generator.catalog import load_catalog, take_inventory


def test_each_source_of_chapters_8_and_9_includes_what_it_uses(later_compilers):
    catalog = load_catalog(ROOT / "toy")
    later = catalog.features_of(9).keys() - catalog.features_of(7).keys()
    owners = take_inventory(ROOT / "toy", catalog).owners
    sources = [name for name, owner in owners.items() if owner in later and name.endswith(".cpp")]
    assert "lib/Native/Export.cpp" in sources
    compiles = json.loads((ROOT / "build/compile_commands.json").read_text())

    def parse_alone(source):
        entry = next(each for each in reversed(compiles) if each["file"].endswith(f"/{source}"))
        words = shlex.split(entry["command"])
        if "-include-pch" in words:
            start = words.index("-include-pch")
            del words[start : start + 2]
        run(*words, "-fsyntax-only", cwd=entry["directory"]).check()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(parse_alone, sources))
