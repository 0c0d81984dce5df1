"""`test-examples`, and `matrix`, which runs it on several toolchains."""

import re
from xml.etree import ElementTree

import pytest
from support.harness import toyforge
from support.miniature import NAME, with_one_example

from toyforge.base.files import link_tree, write_if_changed
from toyforge.tutorial.examples.comparison import Mismatch, compare_values
from toyforge.tutorial.examples.patterns import expectation_from


@pytest.fixture
def clone(shared_checkout):
    with shared_checkout.restoring("examples"):
        yield shared_checkout


def test_the_examples_pass(compilers, tmp_path):
    result = toyforge("test-examples", "--junit", tmp_path / "new folder/junit.xml").check()
    suite = ElementTree.parse(tmp_path / "new folder/junit.xml").find("testsuite")
    assert result.stdout.splitlines()[-1] == f"{len(suite)} passed, 0 failed"
    assert {"first chapter 1 -emit=ast", "struct chapter 7 -emit=jit -opt"} <= {case.get("name") for case in suite}


def test_adding_breaking_and_updating_an_example(clone):
    def check(*options):
        return clone("test-examples", "--chapter", "1", *options)

    example, expected = clone / "examples/my own.toy", clone / "examples/my own/ast.ch1.check"
    example.write_text("def main() { print(1); }")
    assert "there is no expected output" in check().refused(1).stdout
    check("--update").check()
    assert [path.name for path in expected.parent.iterdir()] == ["ast.ch1.check"]

    example.write_text("def main() { print(2); }")
    report = check("--junit", clone / "junit.xml").refused(1).stdout
    assert "-CHECK-NEXT:" in report
    assert "2.000000e+00" in ElementTree.parse(clone / "junit.xml").find(".//failure").text
    repeat = report.partition("Repeat with: ")[2].splitlines()[0]
    assert "2.000000e+00" in clone.shell(repeat).stdout

    # Chapter 2 was not run, so it keeps what it had.
    check("--update").check()
    assert "2.000000e+00" in expected.read_text()
    assert "1.000000e+00" in expected.with_name("ast.ch2.check").read_text()

    by_hand = "\ufeffCHECK: Print\r\nCHECK-NEXT: {{[0-9]}}.0\r\n".encode()
    expected.write_bytes(by_hand)
    check("--update").check()
    assert expected.read_bytes() == by_hand

    expected.write_text("no patterns at all")
    assert "no check strings" in check("--update").refused(1).stdout
    assert expected.read_text() == "no patterns at all"
    example.write_text("def main( {")
    assert "exit status 1" in check("--update").refused(1).stdout


def test_an_example_with_values_only_is_judged_by_them_alone(clone):
    def check(*options):
        return clone("test-examples", "--example", "my sum", *options)

    (clone / "examples/my sum.toy").write_text("def main() { print([1, 2] + [3, 4]); }")
    values = clone / "examples/my sum/values.ch6.txt"
    values.parent.mkdir()
    values.write_bytes("\ufeff4.000000 6.000000\r\n".encode())
    result = check("--chapter", "6").check()
    assert result.stdout.endswith("\n2 passed, 0 failed\n")
    assert "warning" not in result.stderr, "Toy builds with no warning, and ccache repeats those of its hits"
    check("--chapter", "5").refused(2, "my sum is checked only from chapter 6 on")

    values.write_text("")
    assert "the values differ" in check("--chapter", "6").refused(1).stdout
    check("--chapter", "6", "--update").check()
    assert values.read_text().split() == ["4.000000", "6.000000"]
    assert list(values.parent.glob("*.check")) == []


def test_only_the_selected_examples_are_checked_and_updated(clone):
    def check(*options):
        return clone("test-examples", "--chapter", "1", *options)

    stale = "CHECK: nothing like it\n"
    for name in ("first", "reshape", "transpose"):
        (clone / f"examples/{name}/ast.ch1.check").write_text(stale)
    result = check("--example", "first", "--example", "examples/reshape.toy", "--example", "first.toy", "--update")
    assert result.check().stdout.endswith("\n2 passed, 0 failed\n")
    assert (clone / "examples/transpose/ast.ch1.check").read_text() == stale
    check("--example", "frist").refused(2, "there is no example frist", "Did you mean first?")
    check("--example", "first", "--example", "struct").refused(2, "struct is checked only from chapter 7 on")
    assert clone("--complete", "--", "toyforge", "test-examples", "--example", "re").stdout == "reshape\n"


HAND_WRITTEN = {
    "not": "CHECK-NOT: Return\nCHECK: Print\n",
    "capture": "CHECK: Print\nCHECK-NEXT: [[V:[0-9]+]].\nCHECK: [[V]].0\n",
    "number": "CHECK: Print\nCHECK-NEXT: [[#N:]].0\nCHECK: [[#N+1]].0\n",
    "class": "CHECK: Pr{{[[:print:]]+}}\n",
    "dag": "CHECK-DAG: 8.0\nCHECK-DAG: 7.0\n",
    "count": "CHECK-COUNT-3: Print\n",
}


def test_what_llvms_filecheck_accepts_passes_quietly_and_is_never_replaced(clone):
    for name, patterns in HAND_WRITTEN.items():
        (clone / f"examples/{name}.toy").write_text("def main() { print(7); print(7); print(8); }")
        (clone / f"examples/{name}").mkdir()
        (clone / f"examples/{name}/ast.ch1.check").write_text(patterns)
    result = clone("test-examples", "--chapter", "1", "--update").check()
    assert [line for line in result.stderr.splitlines() if not line.startswith(("Using", "Building"))] == []
    assert len(result.stdout.splitlines()) == len(HAND_WRITTEN) + 5
    assert {name: (clone / f"examples/{name}/ast.ch1.check").read_text() for name in HAND_WRITTEN} == HAND_WRITTEN


@pytest.mark.slow
def test_without_filecheck_the_examples_still_pass_and_no_pattern_is_replaced(mini, prebuilt, tmp_path):
    link_tree(prebuilt.prefix, tmp_path / "llvm")
    (tmp_path / "llvm/libexec/llvm").rename(tmp_path / "llvm/libexec/away")
    for exports in (tmp_path / "llvm/lib/cmake/llvm").glob("LLVMExports-*.cmake"):
        write_if_changed(exports, exports.read_bytes().replace(b"libexec/llvm", b"libexec/away"))
    with_one_example(mini).env["TOYFORGE_TOOLCHAIN"] = str(tmp_path / "llvm")
    assert "has no FileCheck" in mini("test-examples", "--chapter", "1").check().stderr
    (expected := mini / "examples/only/ast.ch1.check").write_text("CHECK: nothing like it\n")
    assert "leaves it as it is" in mini("test-examples", "--chapter", "1", "--update").refused(1).stdout
    assert expected.read_text() == "CHECK: nothing like it\n"


def test_values_must_match_exactly_but_for_how_editors_save_them():
    output = "1.000000 2.000000 \n\n3.000000 \n"
    assert compare_values("1.000000 2.000000\n\n3.000000", output) is None
    for wrong in ("1.000000 2.000000\n3.000000", "1.000000 2.000000\n\n3.000001", "1.000000 2.000000"):
        assert compare_values(wrong, output) == Mismatch("the values differ")


def test_the_stored_patterns_leave_out_what_depends_on_the_source_or_the_version():
    tree = "Module:\n\n  Literal: [[1]] @a.toy:1:2\n  Print\n"
    checks = [line.split(None, 1) for line in expectation_from("ast", tree).splitlines()]
    assert checks == [["CHECK:", "Module:"], ["CHECK:", r"Literal: {{\[\[}}1]]"], ["CHECK-NEXT:", "Print"]]
    loop = "%3 = phi i64 [ 0, %0 ]\n%4 = icmp slt i64 %3, 6\n%9 = fmul double %7, %8\n"
    assert expectation_from("llvm", loop) == "CHECK: icmp slt i64 {{.*}}, 6\nCHECK: = fmul double\n"


def test_matrix_passes_only_if_every_toolchain_does(mini, toolchain, tmp_path):
    def matrix(*toolchains):
        return mini("matrix", "--chapter", "1", *(f"--toolchain={each}" for each in toolchains))

    for config in ("mlir/MLIRConfig.cmake", "llvm/LLVMConfig.cmake"):
        (tmp_path / "old/lib/cmake" / config).parent.mkdir(parents=True)
        (tmp_path / "old/lib/cmake" / config).write_text("set(LLVM_PACKAGE_VERSION 14.0.6)\n")
    with_one_example(mini)
    matrix(toolchain.prefix, "prebuild").refused(2, "Did you mean prebuilt")
    assert not (mini / "build").exists()

    assert "1 passed, 0 failed" in matrix(toolchain.prefix).check().stdout
    assert re.search(r"(?s)14\.0\.6.*too\s+old.*1 passed", matrix(tmp_path / "old", toolchain.prefix).refused(1).stdout)
    mini.edit(NAME, "first", "second")
    assert re.search(r"(?s)FAILED only chapter 1.*second", matrix(toolchain.prefix).refused(1).stdout)
