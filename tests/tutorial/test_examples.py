from xml.etree import ElementTree

from support.harness import ROOT, run, toyforge

from toyforge.base.files import link_tree, write_if_changed


def test_the_examples_pass(compilers, tmp_path):
    result = toyforge("test-examples", "--junit", tmp_path / "new folder/junit.xml").check()
    suite = ElementTree.parse(tmp_path / "new folder/junit.xml").find("testsuite")
    assert result.stdout.splitlines()[-1] == f"{len(suite)} passed, 0 failed"
    assert {"first chapter 1 -emit=ast", "struct chapter 7 -emit=jit -opt"} <= {case.get("name") for case in suite}


def test_adding_breaking_and_updating_an_example(checkout):
    def check(*options):
        return checkout("test-examples", "--chapter", "1", *options)

    example, expected = checkout / "examples/my own.toy", checkout / "examples/my own/ast.ch1.check"
    example.write_text("def main() { print(1); }")
    assert "there is no expected output" in check().refused(1).stdout
    check("--update").check()
    assert [path.name for path in expected.parent.iterdir()] == ["ast.ch1.check"]

    example.write_text("def main() { print(2); }")
    report = check("--junit", checkout / "junit.xml").refused(1).stdout
    assert "-CHECK-NEXT:" in report
    assert "2.000000e+00" in ElementTree.parse(checkout / "junit.xml").find(".//failure").text
    repeat = report.partition("Repeat with: ")[2].splitlines()[0]
    assert "2.000000e+00" in run("sh", "-c", repeat, cwd=checkout.root, env={"TOY_VENV": str(ROOT / ".venv")}).stdout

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


def test_an_example_with_values_only_is_judged_by_them_alone(checkout):
    def check(*options):
        return checkout("test-examples", "--example", "my sum", *options)

    (checkout / "examples/my sum.toy").write_text("def main() { print([1, 2] + [3, 4]); }")
    values = checkout / "examples/my sum/values.ch6.txt"
    values.parent.mkdir()
    values.write_bytes("\ufeff4.000000 6.000000\r\n".encode())
    assert check("--chapter", "6").check().stdout.endswith("\n2 passed, 0 failed\n")
    check("--chapter", "5").refused(2, "my sum is checked only from chapter 6 on")

    values.write_text("")
    assert "the values differ" in check("--chapter", "6").refused(1).stdout
    check("--chapter", "6", "--update").check()
    assert values.read_text().split() == ["4.000000", "6.000000"]
    assert list(values.parent.glob("*.check")) == []


def test_only_the_selected_examples_are_checked_and_updated(checkout):
    def check(*options):
        return checkout("test-examples", "--chapter", "1", *options)

    stale = "CHECK: nothing like it\n"
    for name in ("first", "reshape", "transpose"):
        (checkout / f"examples/{name}/ast.ch1.check").write_text(stale)
    result = check("--example", "first", "--example", "examples/reshape.toy", "--example", "first.toy", "--update")
    assert result.check().stdout.endswith("\n2 passed, 0 failed\n")
    assert (checkout / "examples/transpose/ast.ch1.check").read_text() == stale
    check("--example", "frist").refused(2, "there is no example frist", "Did you mean first?")
    check("--example", "first", "--example", "struct").refused(2, "struct is checked only from chapter 7 on")
    assert checkout("--complete", "--", "toyforge", "test-examples", "--example", "re").stdout == "reshape\n"


HAND_WRITTEN = {
    "not": "CHECK-NOT: Return\nCHECK: Print\n",
    "capture": "CHECK: Print\nCHECK-NEXT: [[V:[0-9]+]].\nCHECK: [[V]].0\n",
    "number": "CHECK: Print\nCHECK-NEXT: [[#N:]].0\nCHECK: [[#N+1]].0\n",
    "class": "CHECK: Pr{{[[:print:]]+}}\n",
    "dag": "CHECK-DAG: 8.0\nCHECK-DAG: 7.0\n",
    "count": "CHECK-COUNT-3: Print\n",
}


def test_what_llvms_filecheck_accepts_passes_quietly_and_is_never_replaced(checkout):
    for name, patterns in HAND_WRITTEN.items():
        (checkout / f"examples/{name}.toy").write_text("def main() { print(7); print(7); print(8); }")
        (checkout / f"examples/{name}").mkdir()
        (checkout / f"examples/{name}/ast.ch1.check").write_text(patterns)
    result = checkout("test-examples", "--chapter", "1", "--update").check()
    assert [line for line in result.stderr.splitlines() if not line.startswith(("Using", "Building"))] == []
    assert len(result.stdout.splitlines()) == len(HAND_WRITTEN) + 5
    assert {name: (checkout / f"examples/{name}/ast.ch1.check").read_text() for name in HAND_WRITTEN} == HAND_WRITTEN


def test_without_filecheck_the_examples_still_pass_and_no_pattern_is_replaced(checkout, prebuilt, tmp_path):
    link_tree(prebuilt.prefix, tmp_path / "llvm")
    (tmp_path / "llvm/libexec/llvm").rename(tmp_path / "llvm/libexec/away")
    for exports in (tmp_path / "llvm/lib/cmake/llvm").glob("LLVMExports-*.cmake"):
        write_if_changed(exports, exports.read_bytes().replace(b"libexec/llvm", b"libexec/away"))
    checkout.env["TOYFORGE_TOOLCHAIN"] = str(tmp_path / "llvm")
    assert "has no FileCheck" in checkout("test-examples", "--chapter", "1").check().stderr
    (checkout / "examples/first/ast.ch1.check").write_text("CHECK: nothing like it\n")
    assert "leaves it as it is" in checkout("test-examples", "--chapter", "1", "--update").refused(1).stdout


def test_values_must_match_exactly_but_for_how_editors_save_them():
    from toyforge.tutorial.examples.matching import mismatch

    output = "1.000000 2.000000 \n\n3.000000 \n"
    assert mismatch("jit", "1.000000 2.000000\n\n3.000000", "values", output) == ""
    for wrong in ("1.000000 2.000000\n3.000000", "1.000000 2.000000\n\n3.000001", "1.000000 2.000000"):
        assert mismatch("jit", wrong, "values", output) == "values: the values differ"
