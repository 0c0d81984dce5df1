"""A precompiled header never changes what a source means, or what clang says about it."""

import os

import pytest
from support.tiny_project import HEADER, MAIN, TinyProject

LARGER = '#include "mlir/IR/Types.h"\n'


def printing(expression):
    return f'#include <cstdio>\nint main() {{ std::printf("%d", (int)({expression})); }}\n'


@pytest.fixture(scope="module")
def tiny(tmp_path_factory, toolchain):
    """The cache holds a header for HEADER, and a larger one that most of the sources below must not get."""
    project = TinyProject.create(tmp_path_factory.mktemp("meaning"), toolchain)
    assert project.counts() == (2, 2, 0)
    assert project.write({"main.cpp": LARGER + MAIN}).counts() == (1, 1, 0)
    assert len(project.headers) == 2
    return project


FAULTY = {
    "a missing include": ({"main.cpp": HEADER + "mlir::Type type;\n"}, "undeclared identifier 'mlir'"),
    "a use before the include": ({"main.cpp": "llvm::StringRef name;\n" + HEADER}, "undeclared identifier 'llvm'"),
    "a header that leans on a later include": (
        {"own.h": "mlir::Type make();\n", "main.cpp": HEADER + '#include "own.h"\n' + LARGER},
        "undeclared identifier 'mlir'",
    ),
    "an include that is switched off": (
        {"main.cpp": f"{HEADER}#if 0\n{LARGER}#endif\nmlir::Type type;\n"},
        "undeclared identifier 'mlir'",
    ),
    "an include inside a namespace": (
        {"main.cpp": f"{HEADER}namespace own {{\n{LARGER}}}\n"},
        "error: ",
    ),
    "a macro that breaks the header": ({"main.cpp": "#define StringMapImpl 1\n" + HEADER}, "error: "),
    "a declaration that clashes with the header": ({"main.cpp": "int mlir;\n" + LARGER}, "redefinition of 'mlir'"),
    "an error inside the header's template": (
        {"main.cpp": HEADER + "llvm::StringMap<void> map{1, 2, 3};\n"},
        "cannot form a reference to 'void'",
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_an_error_is_the_same(tiny, name):
    files, message = FAULTY[name]
    tiny.write(files)("build").refused(1, message)
    assert tiny.diagnostics() == tiny.plain_diagnostics()


def test_warnings_are_the_same(tiny):
    own = "inline int early() { int unused; return 1; }\n"
    main = f'{LARGER}#include "own.h"\nstatic int late(llvm::StringRef name) {{ name.empty(); }}\n{MAIN}'
    assert tiny.write({"own.h": own, "main.cpp": main}).counts() == (1, 1, 0)
    assert tiny.diagnostics() == tiny.plain_diagnostics()
    assert sum("warning" in line for line in tiny.diagnostics()) == 4


SOUND = {
    "an include that a comment swallows": (
        f"// Goes on \\\n{HEADER}#ifndef LLVM_ADT_STRINGMAP_H\n{printing(4)}#endif\n",
        "4",
    ),
    "a macro ahead of the header": (
        "#define NDEBUG\n" + HEADER + printing("(assert(false), 7)"),
        "7",
    ),
    "a macro that the header defines later": (
        f"#ifdef LLVM_VERSION_MAJOR\n#define EARLY 1\n#else\n#define EARLY 0\n#endif\n{HEADER}{printing('EARLY')}",
        "0",
    ),
    "a pragma ahead of the header": (
        f"#pragma pack(1)\n{HEADER}#pragma pack()\n{printing('alignof(llvm::StringMapEntryBase)')}",
        "1",
    ),
    "a counter": (f"int first = __COUNTER__;\n{HEADER}{printing('first')}", "0"),
    "an overload that the header would add": (
        "struct Any { Any(unsigned long) {} };\nnamespace llvm { inline int NextPowerOf2(Any) { return 5; } }\n"
        f"int early = llvm::NextPowerOf2(1UL);\n{LARGER}{printing('early')}",
        "5",
    ),
    "an overload that the standard library would add": (
        "namespace std { inline int abs(long double, int = 0) { return 5; } }\n"
        f"int early = std::abs(-1);\n{LARGER}{printing('early')}",
        "5",
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_value_is_the_same(tiny, name):
    source, value = SOUND[name]
    tiny.write({"main.cpp": source})("build").check()
    assert tiny.output() == value


def test_comments_and_include_guards_do_not_end_the_beginning(tiny):
    own = f"/* A comment. */\n#ifndef OWN_H\n#define OWN_H\n{LARGER}struct Own {{}};\n#endif\n"
    source = f'\ufeff// Another.\r\n#include "own.h"\r\n{MAIN}'
    assert tiny.write({"own.h": own, "main.cpp": source}).counts() == (1, 1, 0)
    assert tiny.write({"main.cpp": f"struct Early {{}};\n{source[1:]}"}).counts() == (1, 0, 0)


def test_a_header_serves_only_while_the_source_begins_with_it(tiny):
    source = f'#include "own.h"\n{LARGER}mlir::Type type;\n{MAIN}'
    assert tiny.write({"own.h": "#pragma once\n", "main.cpp": source}).counts() == (1, 1, 0)
    tiny.write({"own.h": "struct Own { mlir::Type type; };\n"})("build").refused(1, "undeclared identifier 'mlir'")
    assert tiny.write({"own.h": "// Nothing.\n"}).counts() == (1, 1, 0)

    hiding = tiny.root / "mlir/IR/Types.h"
    hiding.parent.mkdir(parents=True)
    hiding.touch()
    try:
        tiny.write({"main.cpp": f"{source}int more;\n"})("build").refused(1, "undeclared identifier 'mlir'")
    finally:
        hiding.unlink()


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


def test_each_clone_sees_its_own_path(tiny, tmp_path):
    tiny.write({"main.cpp": HEADER + "#include <cstdio>\nint main() { std::puts(__FILE__); }\n"})
    for clone in (tiny, tiny.clone(tmp_path / "second")):
        clone("build").check()
        assert clone.output() == f"{clone.root / 'main.cpp'}\n"
