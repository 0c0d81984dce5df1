"""Puts the smallest toy/ that uses every part of the build in place of the real one, for tests that build often."""

import shutil

_FILES = {
    "chapters.yaml": """
        chapters: {1: [frontend], 2: [ir]}
        precompiled: [precompiled/Support.h]
        features:
          frontend:
            summary: all
            files: [cmake/*, include/*, lib/*, precompiled/*]
            programs: {tools/toyc.cpp: []}
            tablegen: {include/toy/Dialect.td: {Dialect.inc: -gen-dialect-decls}}
          ir: {summary: none}
    """,
    "precompiled/Support.h": "#include <stddef.h>",
    "include/toy/Status.h": "#define STATUS 11",
    "include/toy/Name.td": 'defvar Name = "first";',
    "include/toy/Dialect.td": """include "mlir/IR/DialectBase.td"
        include "toy/Name.td"
        //% if ir
        def Later;
        //% endif
        def Mini : Dialect { let name = Name; }
    """,
    "lib/Empty.cpp": "",
    "tools/toyc.cpp": """#include "toy/Status.h"
        //% if ir
        int later;
        //% endif
        #if 0
        #include "toy/Dialect.inc"
        #endif
        int main() { return STATUS; }
    """,
}


def shrink(checkout):
    for folder in ("include", "lib", "precompiled", "runtime", "test", "tools"):
        shutil.rmtree(checkout / "toy" / folder)
    for name, text in _FILES.items():
        (checkout / "toy" / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / "toy" / name).write_text(text.rstrip() + "\n")
    return checkout
