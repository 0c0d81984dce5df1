from xml.etree import ElementTree

from support.harness import ROOT, run, toyforge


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
    assert "No check strings" in check().refused(1).stdout
    example.write_text("def main( {")
    assert "exit status 1" in check("--update").refused(1).stdout


def test_values_must_match_exactly_but_for_how_editors_save_them():
    from toyforge.workflows.examples.matching import mismatch

    output = "1.000000 2.000000 \n\n3.000000 \n"
    assert mismatch("jit", "1.000000 2.000000\n\n3.000000", "values", output) == ""
    for wrong in ("1.000000 2.000000\n3.000000", "1.000000 2.000000\n\n3.000001", "1.000000 2.000000"):
        assert mismatch("jit", wrong, "values", output) == "values: the values differ"
