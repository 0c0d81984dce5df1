"""Made-up answers to an exercise on chapter 1, which is to parse `&` like `*`, and a teacher's tests for it."""

import csv
import shutil

from support.harness import ROOT

TESTS = {
    "binds tighter.toy": """\
# RUN: toyc -emit=ast "%s" 2>&1 | FileCheck "%s"
def main() { print(a + b & secret); }
# CHECK: BinOp: +
# CHECK: BinOp: &
# CHECK: var: secret
""",
    "still adds.toy": """\
# RUN: toyc -emit=ast "%s" > "%t" 2>&1
# RUN: FileCheck "%s" --check-prefix=SUM --input-file "%t"
def main() { print(a + b); }
# SUM: BinOp: +
""",
}


def answer(statement):
    """Return the edit that has the parser run this statement to get the precedence of `&`."""
    return [("lib/Frontend/Parser.cpp", "  if (token.is('*'))\n", f"  if (token.is('&'))\n    {statement}\n")]


def at_configure_time(cmake_code):
    return [("cmake/Toy.cmake", "find_package(", f"{cmake_code}\n")]


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def write_toy(toy, edits=()):
    """Copy toy/ there. Each edit is a file of it, a text in that file, and what goes before that text."""
    shutil.copytree(ROOT / "toy", toy)
    for name, place, addition in edits:
        text = (toy / name).read_text()
        assert place in text, f"toy/{name} has no `{place}`"
        (toy / name).write_text(text.replace(place, addition + place, 1))
    return toy


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {row["submission"]: row for row in csv.DictReader(text)}
