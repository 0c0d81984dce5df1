"""Puts the smallest toy/ that uses every part of the build in place of the real one, for tests that build often.

Its compilers ignore their input. They print the name in NAME, which reaches them through TableGen, and end with the
status in STATUS. A cold build of one chapter takes about 1.5 CPU seconds.
"""

import errno
import os
import shutil
from contextlib import contextmanager

from support.harness import wait_until

DRIVER = "toy/tools/toyc.cpp"
EMPTY = "toy/lib/Empty.cpp"
NAME = "toy/include/toy/Name.td"
STATUS = "toy/include/toy/Status.h"

_FILES = {
    "chapters.yaml": """
        chapters: {1: [frontend], 2: [ir]}
        precompiled: [precompiled/Support.h]
        features:
          frontend:
            summary: all
            stages: {ast: dump}
            files: [cmake/*, include/*, lib/*, precompiled/*]
            programs: {tools/toyc.cpp: []}
            tablegen: {include/toy/Dialect.td: {Dialect.inc: -gen-dialect-decls}}
          ir: {summary: none}
    """,
    "precompiled/Support.h": "#include <stddef.h>",
    "include/toy/Status.h": "#pragma once\n#define STATUS 11",
    "include/toy/Name.td": 'defvar Name = "first";',
    "include/toy/Dialect.td": """include "mlir/IR/DialectBase.td"
        include "toy/Name.td"
        //% if ir
        def Later;
        //% endif
        def Mini : Dialect { let name = Name; let cppNamespace = "::mini"; }
    """,
    "include/toy/Dialect.h": """#pragma once
        //% if ir
        struct Later;
        //% endif
        // All that the generated class needs of MLIR, whose own headers would take seconds to parse.
        namespace mlir { class MLIRContext; struct Dialect { virtual ~Dialect(); }; }
        namespace llvm { using StringLiteral = const char *; }
        #define MLIR_DECLARE_EXPLICIT_TYPE_ID(type)
        #include "toy/Dialect.inc"
    """,
    "lib/Empty.cpp": "",
    "tools/toyc.cpp": """#include "toy/Dialect.h"
        #include "toy/Status.h"
        #include <stdio.h>
        //% if ir
        int later;
        //% endif
        int main() {
          const char *name = mini::Mini::getDialectNamespace();
          puts(name);
          return STATUS;
        }
    """,
}


def shrink(checkout):
    for folder in (checkout / "toy").glob("*/"):
        if folder.name != "cmake":
            shutil.rmtree(folder)
    for name, text in _FILES.items():
        (checkout / "toy" / name).parent.mkdir(parents=True, exist_ok=True)
        (checkout / "toy" / name).write_text(text.rstrip() + "\n")
    return checkout


def with_one_example(checkout):
    """Give a miniature the example `only`, which it passes."""
    checkout.edit(STATUS, "11", "0")
    shutil.rmtree(checkout / "examples")
    (checkout / "examples/only").mkdir(parents=True)
    (checkout / "examples/only.toy").touch()
    (checkout / "examples/only/ast.ch1.check").write_text("CHECK: first\n")
    return checkout


def symbol(name):
    """Return a line of C++ that changes the program, wherever it stands."""
    return f"[[gnu::used, gnu::retain]] inline int {name} = 1;\n"


@contextmanager
def held_in_a_compile(checkout, *arguments):
    """Start a task, and yield its process once clang has read EMPTY. That compile goes on when the block ends."""
    pipe = checkout.root.with_name("held.h")
    if not pipe.exists():
        os.mkfifo(pipe)
    (checkout / EMPTY).write_text(f'#include "{pipe}"\n')
    process = checkout.start(*arguments)

    def open_if_it_has_a_reader():
        assert process.poll() is None, process.communicate()
        try:
            return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w")
        except OSError as error:
            if error.errno != errno.ENXIO:
                raise
            return None

    with wait_until(open_if_it_has_a_reader, "clang reads the pipe"):
        yield process
