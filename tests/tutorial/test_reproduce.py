"""`reproduce` for Toy."""

import re

import pytest
from support.harness import run, toyforge
from support.miniature import DRIVER, EMPTY, STATUS, symbol


def test_only_the_object_that_holds_a_time_differs(mini):
    """The files' names reach every object of chapter 1, from a copy, from toy/ itself and from a header."""
    for number, name in enumerate((DRIVER, EMPTY, STATUS)):
        mini.edit(name, "\n", "\n" + symbol(f"file{number}").replace("int", "auto").replace("= 1", "= __FILE__"))
    stamp = '#pragma clang diagnostic ignored "-Wdate-time"\nreturn *(volatile const char *)__TIMESTAMP__;\n'
    mini.edit(DRIVER, "return STATUS;", f"\n//% if ir\n{stamp}//% endif\nreturn STATUS;")

    result = mini("reproduce").refused(1)
    table = " ".join(result.stdout.split())
    assert re.search(r"toyc-ch1 \w+ identical toyc-ch2 \w+ differs: sections .*\.rodata.*; objects \S+-ch2$", table)
    assert ("only the user's name" in result.stderr) == bool(run("unshare", "--map-user=1", "true").status)


@pytest.mark.slow
def test_the_real_toy_is_identical(toolchain):
    """Chapter 2 is the first with generated code and MLIR's headers, whose assertions hold the names of files."""
    assert re.search(r"toyc-ch2 +\w+ +identical", toyforge("reproduce", "--chapter", "2").check().stdout)
