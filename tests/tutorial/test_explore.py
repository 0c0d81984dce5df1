"""`explore` on Toy's compilers. tests/explore has the rest."""

import re

from support.harness import toyforge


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
