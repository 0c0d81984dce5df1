"""Seeded C++ programs whose own declarations and macros stand between library includes, in any order."""

import random
from dataclasses import dataclass

STRING_REF, TWINE, FIXED_POINT = (f"llvm/ADT/{name}.h" for name in ("StringRef", "Twine", "APFixedPoint"))
LIBRARY = (STRING_REF, TWINE, "llvm/Support/MathExtras.h", "llvm/Support/TypeName.h", "cmath", "cassert", "vector")


@dataclass(frozen=True)
class Piece:
    text: str
    shows: str
    """An expression for `main` to print."""
    needs: str = ""
    """A header that must come before it, and now and then does not."""
    clashes_with: str = ""
    """A header that would change its meaning if it came first."""


PIECES = (
    Piece(
        "struct Twine { char room[100]; };\nnamespace llvm::own { struct Holder { Twine held; }; }",
        "sizeof(llvm::own::Holder)",
        clashes_with=TWINE,
    ),
    Piece(
        "struct Word { Word(llvm::StringRef); Word(const char *); };\nshort operator+(Word, Word);\n"
        'const int joined = sizeof(llvm::StringRef() + "x");',
        "joined",
        STRING_REF,
        TWINE,
    ),
    Piece(
        "struct Any { Any(unsigned long) {} };\nnamespace llvm { inline int NextPowerOf2(Any) { return 5; } }\n"
        "const int power = llvm::NextPowerOf2(1UL);",
        "power",
        clashes_with="llvm/Support/MathExtras.h",
    ),
    Piece(
        "namespace llvm { class Twine; }\ntemplate <class T, int = sizeof(T)> char whole(int);\n"
        "template <class T> long whole(...);\nconst int isWhole = sizeof(whole<llvm::Twine>(0));",
        "isWhole",
        clashes_with=TWINE,
    ),
    Piece(
        "inline int asked;\nnamespace llvm { inline hash_code hash_value(const APSInt &) { return ++asked; } }",
        "(hash_value(llvm::APFixedPoint(llvm::FixedPointSemantics(8, 4, true, false, false))), asked)",
        FIXED_POINT,
    ),
    Piece("#define NDEBUG\nint checked;", "(assert(++checked), checked)", clashes_with="cassert"),
    Piece("#ifdef LLVM_VERSION_MAJOR\nconst int seen = 1;\n#else\nconst int seen = 0;\n#endif", "seen"),
    Piece("#ifdef OWN_H\nconst int inside = 1;\n#else\nconst int inside = 0;\n#endif", "inside"),
    Piece("const int counted = __COUNTER__;", "counted"),
    Piece("#pragma pack(push, 2)", "alignof(llvm::Twine)", clashes_with=TWINE),
    Piece("#define getSingleStringRef renamed", "&llvm::Twine::renamed != nullptr", clashes_with=TWINE),
    Piece("using namespace llvm;\nconst int width = sizeof(StringRef);", "width", STRING_REF),
    Piece("inline int careless() { int unused; return 3; }", "careless()"),
    Piece("class Idle { int unused; public: int three(); };", "sizeof(Idle)"),
    Piece("class Whole { int unused = 0; };", "sizeof(Whole)"),
    Piece("#define HERE __FILE__", "HERE"),
    Piece("inline const char *caller(const char *file = __builtin_FILE()) { return file; }", "caller()"),
    Piece("inline auto nameless = [] {};", "llvm::getTypeName<decltype(nameless)>().str()", "llvm/Support/TypeName.h"),
)
DEFINITIONS = ("", "", "NDEBUG", "OWN_SWITCH", "LLVM_FORCE_USE_OLD_TOOLCHAIN", "getSingleStringRef=other")
GUARDS = ("", "#pragma once\n", *(f"#ifndef {name}\n#define {name}\n" for name in ("OWN_H", "LLVM_ADT_TWINE_H")))
INNER_GUARDS = ("#pragma once\n", "#ifndef INNER_H\n#define INNER_H\n")
SIBLINGS = ("one.cpp", "two.cpp", "three.cpp")
"""Sources that begin as the program does, so that it gets a layer which holds its own headers."""


def _guarded(guard, lines):
    return guard + "\n".join(lines) + ("\n#endif\n" if "ifndef" in guard else "\n")


def _include(name):
    return f'#include "{name}"' if "/" in name else f"#include <{name}>"


def program(seed):
    """Return its files, and a macro for its command line."""
    chance = random.Random(seed)
    pieces = [PIECES[seed % len(PIECES)], *chance.sample(PIECES, chance.randint(0, 2))]
    pieces = list(dict.fromkeys(pieces))
    chance.shuffle(pieces)
    lines = [_include(name) for name in chance.sample(LIBRARY, chance.randint(0, 2))]
    for piece in pieces:
        if piece.needs and chance.random() < 0.9:
            lines.append(_include(piece.needs))
        lines.append(piece.text)
        lines += [_include(piece.clashes_with or chance.choice(LIBRARY))] * (chance.random() < 0.9)
    start = chance.choice((0, chance.randint(0, len(lines))))
    end = chance.randint(start, len(lines))
    middle = chance.randint(start, end)
    ending = [*["#include <iostream>"] * chance.randint(0, 3), *['#include "own.h"'] * (chance.random() < 0.15)]
    inner = _guarded(chance.choice(INNER_GUARDS), [*lines[start:middle], *ending])
    header = _guarded(chance.choice(GUARDS), ['#include "inner.h"', *lines[middle:end]])
    sibling = "\n".join([*lines[:start], f'#include "{chance.choice(("inner.h", "own.h"))}"', ""])
    lines[start:end] = ['#include "own.h"']
    shown = "".join(f"  std::cout << ({piece.shows}) << '\\n';\n" for piece in pieces)
    main = "\n".join([*lines, "#include <cassert>", "#include <iostream>", f"int main() {{\n{shown}}}\n"])
    if chance.random() < 0.2:
        main = "\ufeff// Saved on Windows.\r\n" + main.replace("\n", "\r\n")
    return {"main.cpp": main, "own.h": header, "inner.h": inner} | dict.fromkeys(SIBLINGS, sibling), chance.choice(
        DEFINITIONS
    )
