"""A project's links name each archive once, wherever that changes nothing."""

import pytest
from support.harness import run
from support.tiny_project import TinyProject

CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(tiny LANGUAGES C CXX)
add_library(even even.c zero.c)
add_library(odd odd.c)
target_link_libraries(even odd)
target_link_libraries(odd even)
add_executable(tiny main.cpp)
target_link_libraries(tiny even -v {})
"""


@pytest.fixture
def tiny(tmp_path, toolchain):
    sources = {
        "main.cpp": 'extern "C" int even(void);\nint main() { return even(); }\n',
        "even.c": "int odd(void);\nint even(void) { return odd() + 1; }\n",
        "odd.c": "int zero(void);\nint odd(void) { return zero() + 2; }\n",
        "zero.c": "int zero(void) { return 4; }\n",
    }
    project = TinyProject.create(tmp_path, toolchain)
    project.env["TOYFORGE_CCACHE"] = "false"
    return project.write(sources)


def times_named(project, option="", **settings):
    """Link, and return how often the linker itself was given one of the archives."""
    project.write({"CMakeLists.txt": CMAKE.format(option)})("build", **settings).check()
    assert run(project.tree / "tiny").status == 7
    (line,) = (line for line in (project.tree / "build.log").read_text().splitlines() if "--eh-frame-hdr" in line)
    return line.count("libeven.a")


def test_the_program_is_the_same_as_with_the_repeats(tiny):
    assert times_named(tiny) == 1
    program = (tiny.tree / "tiny").read_bytes()
    (tiny.tree / "tiny").unlink()
    assert times_named(tiny, precompile=False) > 1
    assert (tiny.tree / "tiny").read_bytes() == program


@pytest.mark.parametrize("option", ["-Wl,--no-whole-archive", pytest.param("-fuse-ld=bfd", marks=pytest.mark.slow)])
def test_repeats_stay_where_they_may_matter(tiny, option):
    assert times_named(tiny, option) > 1


def test_a_link_that_fails_says_so_once(tiny):
    tiny.write({"CMakeLists.txt": CMAKE.format(""), "zero.c": ""})("build").refused(1, "undefined symbol: zero")
    assert (tiny.tree / "build.log").read_text().count("undefined symbol") == 1
