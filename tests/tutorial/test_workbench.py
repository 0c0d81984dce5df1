"""diff, explore in the terminal, and watch."""

import re
import signal

from support.harness import toyforge, wait_until


def test_diff_shows_where_a_feature_plugs_in_and_then_its_files():
    text = toyforge("diff", "--chapter", "3").check().stdout
    assert text.startswith("# Chapter 3 adds simplify")
    assert text.index("+  let hasCanonicalizer") < text.index("+++ chapter3/lib/Dialect/Canonicalize.cpp")
    assert "Lexer" not in text
    assert "new     lib/Frontend/Lexer.cpp" in toyforge("diff", "--chapter", "1", "--summary").check().stdout


def test_explore_shows_what_each_pass_changed(compilers):
    text = toyforge("explore", "examples/transpose.toy", "--chapter", "4").check().stdout
    steps = dict(re.findall(r"(?ms)^@@ (.*?) @@\n(.*?)(?=^@@|\Z)", text))
    assert [name for name in steps if "no change" not in name] == [
        "Toy IR",
        "inline",
        "toy-infer-shapes",
        "canonicalize",
    ]
    assert list(steps)[-1] == "cse: no change"
    marks = re.findall(r"(?m)^([-+]).*toy\.transpose", steps["canonicalize"])
    assert marks.count("-") - marks.count("+") == 2
    assert "loc(" not in text


def test_explore_refuses_what_is_too_large_and_overwrites_only_its_own_pages(compilers, tmp_path):
    (tmp_path / "long.toy").write_text("def main() {" + "print(1);" * 3000 + "}")
    toyforge("explore", tmp_path / "long.toy").refused(2, "2000 lines of IR")
    toyforge("explore", "examples/first.toy", "--output", tmp_path / "long.toy").refused(2, "not a page")
    for _ in range(2):
        toyforge("explore", "examples/first.toy", "--output", tmp_path / "page.html").check()


def test_watch_goes_on_through_mistakes(checkout, tmp_path):
    program, log = tmp_path / "my program.toy", tmp_path / "log"
    program.write_text("def first() {}")
    with log.open("w") as file:
        process = checkout.start("watch", "--file", program, "--chapter", "1", stdout=file, stderr=file)
    try:
        wait_until(lambda: "Proto 'first'" in log.read_text(), "the first run")
        (tmp_path / "draft").write_text("def second() {}")
        (tmp_path / "draft").rename(program)
        wait_until(lambda: "Proto 'second'" in log.read_text(), "a save by renaming is seen")
        checkout.edit("toy/lib/Frontend/Dump.cpp", '"Proto \'"', "typo")
        wait_until(lambda: "The build failed" in log.read_text(), "the error is shown")
        checkout.edit("toy/lib/Frontend/Dump.cpp", "typo", '"Signature \'"')
        wait_until(lambda: "Signature 'second'" in log.read_text(), "the mended compiler runs")
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
