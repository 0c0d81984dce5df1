"""A precompiled header never changes what a source means, or what clang says about it."""

import os

import pytest
from support.tiny_project import HEADER, MAIN, TinyProject

OTHER = "#include <map>\n"
USES_OTHER = "std::map<int, int> table;\n"
NO_MAP = "named 'map'"


def printing(expression):
    return f'#include <stdio.h>\nint main() {{ printf("%d", (int)({expression})); }}\n'


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, toolchain):
    """The cache holds a header for HEADER, and one for OTHER that most of the sources below must not get."""
    project = TinyProject.create(tmp_path_factory.mktemp("meaning"), toolchain)
    # ccache has its own tests.
    project.env["TOYFORGE_CCACHE"] = "false"
    assert project.write({"own.h": ""}).counts() == (2, 2, 0)
    assert project.write({"main.cpp": OTHER + MAIN}).counts() == (1, 1, 0)
    assert len(project.headers) == 2
    return project


FAULTY = {
    "a missing include": ({"main.cpp": HEADER + USES_OTHER}, NO_MAP),
    "a use before the include": ({"main.cpp": USES_OTHER + OTHER}, "undeclared identifier 'std'"),
    "a header that leans on a later include": (
        {"own.h": USES_OTHER, "main.cpp": HEADER + '#include "own.h"\n' + OTHER},
        NO_MAP,
    ),
    "an include that is switched off": ({"main.cpp": f"{HEADER}#if 0\n{OTHER}#endif\n{USES_OTHER}"}, NO_MAP),
    "an include inside a namespace": ({"main.cpp": f"{HEADER}namespace own {{\n{OTHER}}}\n"}, "error: "),
    "a macro that breaks the header": ({"main.cpp": "#define push_back 1\n" + HEADER}, "error: "),
    "a declaration that clashes with the header": ({"main.cpp": "int std;\n" + OTHER}, "redefinition of 'std'"),
    "an error inside the header's template": ({"main.cpp": HEADER + "std::vector<void> list;\n"}, "void"),
}


@pytest.mark.parametrize("name", FAULTY)
def test_an_error_is_the_same(tiny, name):
    files, message = FAULTY[name]
    tiny.write(files)("build").refused(1, message)
    assert tiny.diagnostics() == tiny.plain_diagnostics()


def test_warnings_are_the_same(tiny):
    own = "inline int early() { int unused; return 1; }\n"
    main = f'{HEADER}#include "own.h"\nstatic int late(std::vector<int> list) {{ list.empty(); }}\n{MAIN}'
    assert tiny.write({"own.h": own, "main.cpp": main}).counts() == (1, 1, 0)
    assert tiny.diagnostics() == tiny.plain_diagnostics()
    assert sum("warning" in line for line in tiny.diagnostics()) == 4


SOUND = {
    "an include that a comment swallows": (
        f"// Goes on \\\n{HEADER}#ifndef _GLIBCXX_VECTOR\n{printing(4)}#endif\n",
        "4",
    ),
    "a macro ahead of the header": (
        f"#define push_back append\n{HEADER}std::vector<int> list;\n{printing('(list.append(7), list[0])')}",
        "7",
    ),
    "a macro that the header defines later": (
        f"#ifdef _GLIBCXX_VECTOR\n#define EARLY 1\n#else\n#define EARLY 0\n#endif\n{HEADER}{printing('EARLY')}",
        "0",
    ),
    "a pragma ahead of the header": (
        f"#pragma pack(1)\n{HEADER}#pragma pack()\n{printing('alignof(std::vector<int>)')}",
        "1",
    ),
    "a counter": (f"int first = __COUNTER__;\n{HEADER}{printing('first')}", "0"),
    "an overload that the header would add": (
        "namespace std { inline int min(long, long) { return 5; } }\n"
        f"int early = std::min(1, 2);\n{OTHER}{printing('early')}",
        "5",
    ),
    "a name that the header would take over": (
        "struct map { char room[32]; };\nnamespace std { const int held = sizeof(map); }\n"
        f"{OTHER}{printing('std::held')}",
        "32",
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_value_is_the_same(tiny, name):
    source, value = SOUND[name]
    tiny.write({"main.cpp": source})("build").check()
    assert tiny.output() == value


def test_comments_and_include_guards_do_not_end_the_beginning(tiny):
    own = f"/* A comment. */\n#ifndef OWN_H\n#define OWN_H\n{OTHER}struct Own {{}};\n#endif\n"
    source = f'\ufeff// Another.\r\n#include "own.h"\r\n{MAIN}'
    assert tiny.write({"own.h": own, "main.cpp": source}).counts() == (1, 1, 0)
    assert tiny.write({"main.cpp": f"struct Early {{}};\n{source[1:]}"}).counts() == (1, 0, 0)


def test_a_header_serves_only_while_the_source_begins_with_it(tiny):
    source = f'#include "own.h"\n#include "map"\n{USES_OTHER}{MAIN}'
    assert tiny.write({"own.h": "#pragma once\n", "main.cpp": source}).counts() == (1, 1, 0)
    tiny.write({"own.h": f"struct Own {{ {USES_OTHER} }};\n"})("build").refused(1, "undeclared identifier 'std'")
    assert tiny.write({"own.h": "// Nothing.\n"}).counts() == (1, 1, 0)
    try:
        tiny.write({"map": ""})("build").refused(1, "undeclared identifier 'std'")
    finally:
        (tiny.root / "map").unlink()


def test_an_edited_source_gets_its_own_headers_precompiled_while_they_stay_as_they_are(tiny):
    own = "#pragma once\ntemplate <class T> int ask(T, ...) { return @; }\n"
    own += "template <class T> int relay(T t) { return ask(t, 0); }\nstruct Own {};\n"
    own += "inline int answer() { return relay(Own()); }\n"
    source = f'#include "own.h"\n{HEADER}{printing("answer()")}'
    tiny.write({"own.h": own.replace("@", "1"), "main.cpp": source})("build").check()
    assert tiny.write({"main.cpp": f"{source}int more;\n"}).counts() == (1, 1, 0)
    assert tiny.write({"main.cpp": f"{source}int ask(Own, int) {{ return 2; }}\n"}).counts() == (1, 1, 0)
    assert tiny.output() == "2"

    times = (tiny.root / "own.h").stat()
    tiny.write({"own.h": own.replace("@", "3"), "main.cpp": source})
    os.utime(tiny.root / "own.h", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert (tiny.counts(), tiny.output()) == ((1, 1, 0), "3")
