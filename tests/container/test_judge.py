"""The judge's rules, outside a sandbox. test_grade.py tries them on a submission."""

import pytest
from support.submissions import write_files

from toyforge.tutorial.grading.judge import vetting
from toyforge.tutorial.grading.judge.censor import Censor
from toyforge.tutorial.grading.judge.diagnostics import find_mismatches
from toyforge.tutorial.grading.judge.script import UnsafeTestError, parse_script

UNSAFE = {
    "sh -c 'toyc %s | grep 5'": "`sh` is not among the commands",
    "toyc %s | python3 %S/Inputs/check.py": "`python3` is not among the commands",
    "toyc %s -o %t && env LD_PRELOAD=%t FileCheck %s": "`env` could make FileCheck load",
    "toyc %s & FileCheck %s": "`&` would run two commands at once",
    "toyc -I %S/Inputs %s": "toyc is given a whole folder",
    "toyc %s | diff - %s": "and also what output is compared with",
    "grep OUT %s | cut -c7- > %t && cat %s | toyc | diff - %t": "and also what output is compared with",
    "split-file %s %t && toyc %s | diff - %t/expected": "and also what output is compared with",
    "toyc %s | split-file - %t": "choose the names of the judge's files",
    "toy-opt %s --verify-diagnostics -o %t": "in place of `-o FILE`",
    "toy-opt %s --verify-diagnostics=only-expected": "only in its plain form",
}
SAFE = [
    "toyc -emit=jit %s | FileCheck %s",
    "toyc %s -o %t && diff %t %S/Inputs/expected.txt",
    "split-file %s %t && toyc %t/program.toy | diff - %t/expected",
    "not toy-opt %s --verify-diagnostics > %t",
]


@pytest.fixture
def vet(tmp_path, monkeypatch):
    tests = write_files(tmp_path / "tests", {"a.toy": "", "Inputs/check.py": "", "Inputs/expected.txt": ""})
    monkeypatch.setattr(vetting, "TESTS", tests)

    def vet_line(line):
        for name, path in {"%s": tests / "a.toy", "%S": tests, "%t": tmp_path / "a.tmp"}.items():
            line = line.replace(name, f"'{path}'")
        vetting.vet(parse_script([line]), tmp_path)

    return vet_line


@pytest.mark.parametrize("line", UNSAFE)
def test_a_test_that_cannot_be_judged_safely_is_refused(vet, line):
    with pytest.raises(UnsafeTestError, match=UNSAFE[line]):
        vet(line)


@pytest.mark.parametrize("line", SAFE)
def test_its_safe_form_is_not_refused(vet, line):
    vet(line)


def test_patterns_are_cut_and_every_line_keeps_its_number():
    cut_lines = {
        "// RUN: toy-opt %s | grep a": "// ",
        "// one-NEXT: a": "// ",
        "op // two{LITERAL}: b": "op // ",
        "  # OUTPUT: c": "  # ",
        "op // CHECK-COUNT-2: d": "op // ",
        "op // expected-error {{e}}": "op // ",
    }
    kept = '#map = affine_map<() -> ()>\n%0#1: f64 {label = "a // b: c"} // A remark.\n'
    censor = Censor(["FileCheck", "--check-prefixes", "one,two"])
    assert censor.cut((kept + "\n".join(cut_lines)).encode()).decode() == kept + "\n".join(cut_lines.values())


@pytest.mark.parametrize(
    ("status", "errors", "is_verified"),
    [
        (1, "a b.mlir:3:1: error: unexpected error: is\nwrong\nop\n^\n", True),
        (1, "within split at a b.mlir:2 offset :2:1: error: unexpected error: wrong\n", True),
        (1, "a b.mlir:3:1: error: unexpected warning: wrong\n", False),
        (1, "a b.mlir:3:1: error: unexpected error: other\nop // wrong\n^\n", False),
        (1, "a b.mlir:3:1: error: unexpected error: wrong\n<unknown>:0: error: unexpected note: more\n", False),
        (-11, "a b.mlir:3:1: error: unexpected error: wrong\n", False),
        (0, "", False),
    ],
)
def test_the_judge_verifies_diagnostics(status, errors, is_verified):
    inputs = {"a b.mlir": "\n// expected-error @+1 {{wrong}}\nop\n"}
    assert (find_mismatches(inputs, status, errors) == []) == is_verified
