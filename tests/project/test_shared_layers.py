"""Sources that begin with the same own headers share a layer for them, and mean what they would without it."""

import os

import pytest
from support.tiny_project import TinyProject

# Large enough to pay, and after text of the project's, where no layer of the library's reaches.
HEAVY = "struct Early;\n#include <iostream>\n"
INNER, OUTER = "#include <inner.h>\n", "#include <outer.h>\n"
_LISTS = """\
cmake_minimum_required(VERSION 3.20)
project(tiny CXX)
add_compile_options(-Wall)
include_directories(plain)
include_directories(SYSTEM system)
add_executable(tiny main.cpp)
# These count as users of a layer, though no test waits for their compiles.
add_library(others OBJECT EXCLUDE_FROM_ALL one.cpp two.cpp three.cpp)
"""


def guarded(name, text):
    return f"#ifndef {name}\n#define {name}\n{text}#endif\n"


def printing(expression):
    return f"int main() {{ std::cout << ({expression}); }}\n"


def project_with(folder, toolchain, files):
    others = dict.fromkeys(("one.cpp", "two.cpp", "three.cpp"), INNER)
    return TinyProject.create(folder, toolchain).write({"CMakeLists.txt": _LISTS, **others, **files})


def rewrite_unnoticed(file, old, new):
    """Neither the size nor the time changes, which are all that clang would look at."""
    before = file.stat()
    file.write_text(file.read_text().replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize("folder", ["plain", "system"])
def test_a_layer_serves_each_source_and_clone_until_its_header_changes(tmp_path, toolchain, folder):
    files = {
        f"{folder}/inner.h": guarded("INNER_H", f"{HEAVY}const int value = 1;\n"),
        f"{folder}/outer.h": guarded("OUTER_H", f"{INNER}struct Outer;\n"),
        "main.cpp": OUTER + printing("value"),
    }
    tiny = project_with(tmp_path, toolchain, files)
    assert (tiny.counts(ccache=False), tiny.output()) == ((1, 1, 0), "1")
    [header] = tiny.headers
    assert "With a precompiled header: 3" in tiny("build", "--profile", "--target", "others").check().stdout
    second = tiny.clone(tmp_path / "second")
    assert (second.counts(ccache=False), second.headers) == ((1, 1, 0), [header])
    rewrite_unnoticed(second.root / folder / "inner.h", "= 1", "= 2")
    assert (second.counts(ccache=False), second.output()) == ((1, 1, 0), "2")


def test_a_layer_that_would_not_pay_is_not_made(tmp_path, toolchain):
    files = {
        "plain/inner.h": guarded("INNER_H", "struct Early;\n#include <vector>\n"),
        "main.cpp": INNER + "int main() {}",
    }
    tiny = project_with(tmp_path, toolchain, files | {"two.cpp": "", "three.cpp": ""})
    assert (tiny.counts(), tiny.headers) == ((1, 0, 0), [])


_ASKS = "namespace own { struct Thing {}; }\ntemplate <class T> int ask(T, ...) { return 1; }\n"
_ASKS += (
    "template <class T> int relay(T t) { return ask(t, 0); }\ninline int answer() { return relay(own::Thing()); }\n"
)
_SEES = "#ifdef {0}\nconst int value = 2;\n#else\nconst int value = 1;\n#endif\n"

# Each prints 2. If a layer for inner.h simply came first, most would print 1, or get other warnings.
TRAPS = {
    "a test of the includer's guard": {
        "plain/inner.h": guarded("INNER_H", HEAVY + _SEES.format("OUTER_H")),
        "plain/outer.h": guarded("OUTER_H", INNER),
        "main.cpp": OUTER + printing("value"),
    },
    "headers that include each other": {
        "plain/inner.h": f"#pragma once\n{HEAVY}{OUTER}#define INNER_IS_READ\n",
        "plain/outer.h": f"#pragma once\n{INNER}{_SEES.format('INNER_IS_READ')}",
        "main.cpp": OUTER + printing("value"),
    },
    "an includer that an earlier header switches off": {
        "plain/first.h": guarded("FIRST_H", f"#define OUTER_H\n{HEAVY}"),
        "plain/inner.h": guarded("INNER_H", "#include <regex>\n#define INNER_IS_READ\n"),
        "plain/outer.h": guarded("OUTER_H", INNER),
        "main.cpp": f"#include <first.h>\n{OUTER}{_SEES.format('INNER_IS_READ')}{printing('3 - value')}",
        **dict.fromkeys(("one.cpp", "two.cpp", "three.cpp"), f"#include <first.h>\n{INNER}"),
    },
    "a later overload": {
        "plain/inner.h": guarded("INNER_H", HEAVY + _ASKS),
        "main.cpp": f"{INNER}namespace own {{ int ask(Thing, int) {{ return 2; }} }}\n{printing('answer()')}",
    },
    "an overload of the layer's that the source brings into reach": {
        "plain/inner.h": guarded(
            "INNER_H", f"{HEAVY}{_ASKS}namespace far {{ inline int ask(own::Thing, int) {{ return 2; }} }}\n"
        ),
        "main.cpp": f"{INNER}namespace own {{ using far::ask; }}\n{printing('answer()')}",
    },
    "an unused field of a class that the header completes": {
        "plain/inner.h": guarded("INNER_H", f"{HEAVY}class Idle {{ int unused; }};\n"),
        "main.cpp": INNER + printing("2"),
    },
    "an unused field of a class that the source completes": {
        "plain/inner.h": guarded("INNER_H", f"{HEAVY}class Idle {{ int unused; public: int two(); }};\n"),
        "main.cpp": f"{INNER}int Idle::two() {{ return 2; }}\n{printing('Idle().two()')}",
    },
    "an unused function": {
        "plain/inner.h": guarded("INNER_H", f"{HEAVY}static int idle() {{ return 1; }}\n"),
        "main.cpp": INNER + printing("2"),
    },
    "a macro whose warning a system header silences": {
        # A layer that serves other clones too would give itself away by its paths.
        "CMakeLists.txt": _LISTS.replace("-Wall", "-Wall -g"),
        "plain/inner.h": guarded("INNER_H", f"{HEAVY}#define CAST(x) (int)x\n"),
        "system/outer.h": guarded("OUTER_H", INNER),
        "main.cpp": f'{OUTER}#pragma clang diagnostic warning "-Wold-style-cast"\n{printing("CAST(2.5)")}',
    },
}


@pytest.mark.parametrize("name", TRAPS)
def test_the_program_and_its_warnings_are_the_same(tmp_path, toolchain, name):
    tiny = project_with(tmp_path, toolchain, TRAPS[name])
    tiny("build").check()
    assert (tiny.output(), tiny.diagnostics()) == ("2", tiny.plain_diagnostics())


def test_a_layer_knows_the_files_that_follow_a_header_which_is_read_once(tmp_path, toolchain):
    both = f"{INNER}#include <next.h>\n"
    files = {
        "plain/inner.h": f"#pragma once\n{HEAVY}#ifdef SEEN\n#define TWICE\n#endif\n#define SEEN\n",
        "plain/next.h": guarded("NEXT_H", "#ifndef TWICE\n#include <value.h>\n#endif\n#include <regex>\n"),
        "plain/value.h": "const int value = 1;\n",
        "main.cpp": both + printing("value"),
        "one.cpp": both,
        "two.cpp": both,
    }
    tiny = project_with(tmp_path, toolchain, files)
    assert (tiny.counts(), len(tiny.headers), tiny.output()) == ((1, 1, 0), 2, "1")
    rewrite_unnoticed(tiny.root / "plain/value.h", "1", "2")
    assert (tiny.counts(), tiny.output()) == ((1, 1, 0), "2")


def test_a_header_that_names_its_path_has_a_layer_in_each_clone(tmp_path, toolchain):
    inner = guarded("INNER_H", f"{HEAVY}const char *const path = __FILE__;\n")
    tiny = project_with(tmp_path, toolchain, {"plain/inner.h": inner, "main.cpp": INNER + printing("path")})
    for clone in (tiny, tiny.clone(tmp_path / "second")):
        assert (clone.counts(), clone.output()) == ((1, 1, 0), f"{clone.root}/plain/inner.h")
