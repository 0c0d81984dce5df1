"""What clones and projects share of their compiles, and how those caches bear faults."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pytest
from support.checkout import Checkout, compiles
from support.harness import processes_mentioning, run, wait_until
from support.tiny_project import HEADER, MAIN, TinyProject

from toyforge.base.files import disk_usage
from toyforge.precompile.header_cache import HeaderCache

NO_ENGINE = {"DOCKER_HOST": "unix:///dev/null/none"}


@pytest.fixture
def tiny(tmp_path, toolchain):
    return TinyProject.create(tmp_path, toolchain)


def test_a_second_clone_needs_nothing_of_the_first(tiny, tmp_path):
    assert tiny.counts() == (2, 2, 0)
    (header,) = tiny.headers
    made = header.stat().st_mtime_ns
    second, third = tiny.clone(tmp_path / "deeper/second"), tiny.clone(tmp_path / "third")
    shutil.rmtree(tiny.root)
    assert second.counts() == (0, 0, 2)
    assert third.counts(ccache=False) == (2, 2, 0)
    assert (second.tree / "tiny").read_bytes() == (third.tree / "tiny").read_bytes()
    assert second.write({"main.cpp": f"{HEADER}int more;\n{MAIN}"}).counts() == (1, 1, 0)
    assert [path.stat().st_mtime_ns for path in second.headers] == [made]
    second("clean", "--cache").check()
    assert second.headers == []


@pytest.mark.slow
def test_a_second_clone_of_toy_gets_every_object_from_the_first(toolchain, tmp_path):
    env = {"TOYFORGE_HOME": str(tmp_path / "cache"), "TOYFORGE_TOOLCHAIN": str(toolchain.prefix)}
    first, second = (Checkout(Checkout.copy_to(tmp_path / name).root, env) for name in ("one", "two/a deeper"))
    count = compiles(first("build", "--chapter", "3"))
    program = (first / "build/chapter3/toyc-ch3").read_bytes()
    shutil.rmtree(first.root)
    assert f"From ccache: {count}" in second("build", "--chapter", "3", "--profile").check().stdout
    assert (second / "build/chapter3/toyc-ch3").read_bytes() == program
    assert compiles(second("build", "--chapter", "3")) == 0
    second.edit("toy/lib/Frontend/Lexer.cpp", "#include", "int added;\n#include")
    assert compiles(second("build", "--chapter", "3")) == 1
    hiding = second / "toy/include/toy/Frontend/toy/Frontend/Source.h"
    hiding.parent.mkdir(parents=True)
    hiding.write_text("#error this one is nearer\n")
    second("build", "--chapter", "3").refused(1, "this one is nearer")


def test_ccache_hits_with_an_overlay_that_was_made_anew(tiny):
    """As on a CI machine that restores only the toolchain and ccache's folder."""
    tiny("build").check()
    for folder in (tiny.root / "build", *Path(tiny.env["TOYFORGE_HOME"]).glob("toyforge-[op]*")):
        shutil.rmtree(folder)
    assert tiny.counts() == (0, 0, 2)


def test_clones_share_an_assertion_and_no_other_use_of_their_path(tiny, tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "here.h").write_text("#define HERE __FILE__\n")
    lists = (tiny.root / "CMakeLists.txt").read_text() + f'target_include_directories(tiny SYSTEM PRIVATE "{package}")'
    main = f"{HEADER}#include <here.h>\n#include <stdio.h>\nvoid check(int);\n"
    main += "int main(int n, char **) { puts(HERE); check(n); }\n"
    other = f"{HEADER}#include <cassert>\nvoid check(int n) {{ assert(n == 1); }}\n#warning mine\n"
    tiny.write({"CMakeLists.txt": lists, "main.cpp": main, "other.cpp": other})("build").check()
    second = tiny.clone(tmp_path / "second")
    assert second.counts() == (1, 1, 1)
    assert second.output() == f"{second.root}/main.cpp\n"
    assert " ../../../other.cpp:3: " in run(second.tree / "tiny", "two").stderr
    assert second.diagnostics() == [f"{second.root}/other.cpp:4:2: warning: mine [-W#warnings]"]


@pytest.mark.parametrize(
    ("launcher", "precompile"),
    [
        ("", True),
        pytest.param("", False, marks=pytest.mark.slow),
        pytest.param("set(CMAKE_CXX_COMPILER_LAUNCHER ccache)", True, marks=pytest.mark.slow),
        pytest.param("set(CMAKE_CXX_COMPILER_LAUNCHER ccache)", False, marks=pytest.mark.slow),
    ],
)
def test_no_hit_is_taken_where_a_new_file_would_be_found(tiny, tmp_path, launcher, precompile):
    lists = (tiny.root / "CMakeLists.txt").read_text().replace("add_executable", f"{launcher}\nadd_executable")
    lists += "target_include_directories(tiny PRIVATE early late)\ntarget_sources(tiny PRIVATE asks.cpp)\n"
    says = 'extern "C" int putchar(int);\n'
    files = {
        "main.cpp": f"{says}#define NAME \"a.h\"\nint main() {{\n#if __has_include(NAME)\nputchar('a');\n#endif\n}}\n",
        "asks.cpp": f"{says}#if __has_include(<b.h>)\nint b = putchar('b');\n#endif\n",
        "other.cpp": f"{says}#include <c.h>\n",
    }
    # ccache would itself notice an include folder that is new.
    files |= {"early/other.h": "", "late/c.h": ""}
    tiny.write({"CMakeLists.txt": lists, **files})("build", precompile=precompile).check()
    for clone in (tiny.clone(tmp_path / "second"), tiny):
        clone.write({"late/a.h": "", "late/b.h": "", "early/c.h": "int c = putchar('c');"})
        clone("build", precompile=precompile).check()
        assert sorted(clone.output()) == ["a", "b", "c"]


def test_clones_share_a_header_with_their_own_includes_only_while_those_are_the_same(tiny, tmp_path):
    own = f"#ifndef OWN\n#define OWN\nconst int status = 1;\n{HEADER}#include <cassert>\n"
    own += "inline void check() { assert(status < 2); }\n#endif\n"
    tiny.write({"own.h": own, "main.cpp": '#include "own.h"\nint main() { check(); return status; }\n'})
    # What the other three share pays for the header that only main.cpp can use.
    tiny.write({"third.cpp": HEADER, "fourth.cpp": HEADER})
    lists = (tiny.root / "CMakeLists.txt").read_text()
    tiny.write({"CMakeLists.txt": lists.replace("other.cpp", "other.cpp third.cpp fourth.cpp")})
    assert tiny.counts(ccache=False) == (4, 4, 0)
    headers, second, third = tiny.headers, tiny.clone(tmp_path / "second"), tiny.clone(tmp_path / "third")
    shutil.rmtree(tiny.root)
    assert (second.counts(ccache=False), second.headers) == ((4, 4, 0), headers)
    assert run(second.tree / "tiny").status == 1
    assert second.counts(ccache=False) == (0, 0, 0)
    for clone in (second, third):
        clone.write({"own.h": own.replace("= 1", "= 2")})("build").check()
        assert " ../../../own.h:6: " in run(clone.tree / "tiny").stderr


@pytest.mark.parametrize("again", ["edit", "clone"])
def test_a_header_for_one_source_waits_for_its_second_compile(tiny, tmp_path, again):
    tiny.write({"other.cpp": "#include <map>\n"})
    assert (tiny.counts(ccache=False), tiny.headers) == ((2, 0, 0), [])
    if again == "edit":
        assert tiny.write({"other.cpp": "#include <map>\nint more;\n"}).counts(ccache=False) == (1, 1, 0)
    else:
        assert tiny.clone(tmp_path / "second").counts(ccache=False) == (2, 2, 0)


@pytest.mark.slow
def test_only_flags_that_matter_need_another_header(tiny):
    cmake = (tiny.root / "CMakeLists.txt").read_text() + "target_compile_options(tiny PRIVATE -fPIC {})\n"
    for flags, headers in [("", 1), ("-DOWN_MACRO -I${CMAKE_SOURCE_DIR} SHELL:-fPIC", 1), ("-D_GLIBCXX_ASSERTIONS", 2)]:
        assert tiny.write({"CMakeLists.txt": cmake.replace("{}", flags)}).counts(ccache=False) == (2, 2, 0)
        assert len(tiny.headers) == headers


def test_the_cache_keeps_the_headers_that_were_used_last(tmp_path):
    folders = [tmp_path / f"{number:016}-{0:016}" for number in range(3)]
    for folder, used in zip(folders, (2, 1, 3), strict=True):
        folder.mkdir()
        (folder / "a.pch").write_bytes(os.urandom(100_000))
        os.utime(folder, (used, used))
    (tmp_path / "not ours").write_bytes(os.urandom(500_000))
    HeaderCache(tmp_path).shrink_to(250_000)
    assert [path.exists() for path in (*folders, tmp_path / "not ours")] == [True, False, True, True]


@pytest.mark.slow
def test_the_header_that_was_used_longest_ago_goes_first(tiny):
    def build_with(value, **settings):
        before = set(tiny.headers)
        text = f"{cmake}target_compile_definitions(tiny PRIVATE _GLIBCXX_ASSERTIONS={value})\n"
        assert tiny.write({"CMakeLists.txt": text}).counts(ccache=False, **settings) == (2, 2, 0)
        return set(tiny.headers) - before

    cmake = (tiny.root / "CMakeLists.txt").read_text()
    (first,), _ = build_with(1), build_with(2)
    assert build_with(1) == set()
    (third,) = build_with(3, precompiled_gigabytes=2.9 * disk_usage(first.parent) / 1e9)
    assert set(tiny.headers) == {first, third}

    tiny.env |= NO_ENGINE
    megabytes = float(re.search(r"([\d.]+) MB of precompiled headers", tiny("doctor").stdout)[1])
    assert megabytes == pytest.approx(2 * disk_usage(first.parent) / 1e6, rel=0.1)


@pytest.mark.slow
def test_two_builds_at_once_make_one_header(tiny, tmp_path):
    builds = [clone.start("build") for clone in (tiny, tiny.clone(tmp_path / "second"))]
    assert [build.communicate(timeout=300) and build.returncode for build in builds] == [0, 0]
    assert len(tiny.headers) == 1


@pytest.mark.slow
def test_a_build_that_is_killed_while_it_makes_a_header(tiny, tmp_path):
    large = "#include <regex>\n"
    tiny.write({"main.cpp": large + MAIN, "other.cpp": large})
    build = tiny.start("build")
    wait_until(lambda: any("-fpch-instantiate" in each for each in processes_mentioning(tmp_path)), "it is being made")
    os.killpg(build.pid, signal.SIGKILL)
    build.communicate()
    wait_until(lambda: not processes_mentioning(tmp_path), "the children have gone")
    assert tiny.counts() == (2, 2, 0)
    (header,) = tiny.headers
    assert sorted(path.name for path in header.parent.iterdir()) == [
        "definitions.imacros",
        header.name,
        "layer.json",
        "vocabulary.txt",
    ]


@pytest.mark.parametrize(
    "damage",
    ["cut short", *(pytest.param(each, marks=pytest.mark.slow) for each in ("overwritten", "its record lost"))],
)
def test_a_damaged_header_is_made_again(tiny, damage):
    tiny("build").check()
    (header,) = tiny.headers
    if damage == "its record lost":
        header.with_name("layer.json").write_text("{")
    else:
        header.write_bytes(bytes(100 if damage == "cut short" else header.stat().st_size))
    tiny.write({"main.cpp": f"{HEADER}int first;\n{MAIN}"})("build").check()
    assert tiny.write({"main.cpp": f"{HEADER}int second;\n{MAIN}"}).counts() == (1, 1, 0)


def test_a_layer_adds_to_a_shared_header_and_goes_with_it(tiny):
    source = f"{HEADER}#include <string>\n{MAIN}"
    assert tiny.write({"main.cpp": source}).counts() == (2, 2, 0)
    base, layer = sorted(tiny.headers, key=lambda path: path.stat().st_mtime_ns)
    assert json.loads(layer.with_name("layer.json").read_text())["parent"] == base.parent.name
    shutil.rmtree(base.parent)
    assert tiny.write({"main.cpp": f"{source}int more;\n"}).counts() == (1, 1, 0)
    assert base in tiny.headers


def test_the_settings_file_turns_precompiling_off(tiny):
    assert tiny.write({"toyforge.yaml": "precompile: false\n"}).counts() == (2, 0, 0)
    assert tiny.headers == []


def test_a_profile_of_a_build_without_precompiled_headers(tiny):
    tiny.write({"other.cpp": "#include <filesystem>\n"})
    report = tiny("build", "--profile", precompile=False).check().stdout
    assert tiny.headers == []
    assert re.search(r"slowest files.*\nother.cpp +[\d.]+ *\nmain.cpp ", report)
    # These are wall-clock times, so on a busy machine either header may be the costlier.
    headers = dict(re.findall(r"(?m)^\S*/(\w+) +([\d.]+) +1 *$", report.partition("costliest headers")[2]))
    assert set(headers) == {"filesystem", "vector"}
    assert list(headers.values()) == sorted(headers.values(), key=float, reverse=True)
    tiny("clean").check()
    assert re.search(
        r"From ccache: 2, saving at least [\d.]+ CPU s", tiny("build", "--profile", precompile=False).check().stdout
    )
    assert "No compile was timed" in tiny("build", "--profile").check().stdout
