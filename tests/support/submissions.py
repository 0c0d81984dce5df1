"""Made-up answers to the subtraction exercise, and a teacher's tests for it."""

import shutil

from support.harness import ROOT

TESTS = {
    "difference.toy": """\
# RUN: toyc -emit=jit "%s" | FileCheck "%s"
def main() { print([9, 7] - [4, 1]); }
# CHECK: 5.000000 6.000000
""",
    "still adds.toy": """\
# RUN: toyc -emit=jit -o "%t" "%s"
# RUN: FileCheck "%s" --check-prefix=SUM --input-file "%t"
def main() { print([9, 7] + [4, 1]); }
# SUM: 13.000000 8.000000
""",
}

_CASE = "    case '+':\n"


def _when_subtracting(statement):
    return [("lib/IRGen/IRGen.cpp", _CASE, f"    case '-':\n      {statement}\n")]


def _new_operation(name, mnemonic):
    return [
        ("include/toy/Dialect/Ops.td", "def AddOp ", f'def {name} : Toy_ElementwiseOp<"{mnemonic}">;\n\n'),
        (
            "lib/Dialect/Ops.cpp",
            "LogicalResult AddOp::verify()",
            f"LogicalResult {name}::verify() {{ return verifyElementwise(*this); }}\n",
        ),
        (
            "lib/Dialect/Interfaces.cpp",
            "void AddOp::inferShapes()",
            f"void {name}::inferShapes() {{ inferElementwise(*this); }}\n",
        ),
        (
            "lib/Conversion/ToyToAffine.cpp",
            "    patterns.add<ElementwiseOpLowering<AddOp",
            f"    patterns.add<ElementwiseOpLowering<{name}, arith::SubFOp>>(types, context);\n",
        ),
        *_when_subtracting(f"return builder.create<{name}>(location, anyTensor, lhs, rhs);"),
    ]


# Each edit is a file of toy/, a text in it, and what goes before that text.
ANSWERS = {
    "right": _new_operation("SubOp", "sub"),
    "right with other names": _new_operation("MinusOp", "minus"),
    "wrong": _when_subtracting("return builder.create<AddOp>(location, anyTensor, lhs, rhs);"),
    "not compiling": _when_subtracting("return builder.create<SubOp>(location, anyTensor, lhs, rhs);"),
    "hanging": _when_subtracting("for (volatile bool waits = true; waits;) {}\n      return nullptr;"),
}


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def write_toy(toy, edits=()):
    """Copy toy/ there, with these edits."""
    shutil.copytree(ROOT / "toy", toy)
    for name, place, addition in edits:
        text = (toy / name).read_text()
        assert place in text, f"toy/{name} has no `{place}`"
        (toy / name).write_text(text.replace(place, addition + place, 1))
    return toy
