"""Writing and mending CHECK lines. The real FileCheck judges each result."""

import shutil
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.harness import run

from toyforge.check_lines.directives import Options, Unmendable
from toyforge.check_lines.run_lines import RunLine, mended_for_all

OUTPUT = """\
module {
  func.func @f(%arg0: i32) -> i32 {
    %0 = arith.addi %arg0, %arg0 : i32
    %1 = arith.muli %0, %arg0 : i32
    return %1 : i32
  }
}
"""
RIGHT = """\
// RUN: opt %s | FileCheck %s
// A note that stays.
// CHECK-LABEL: func @f
// CHECK-SAME:  (%[[A:.*]]: i32)
// CHECK-NEXT:    %[[SUM:.*]] = arith.addi %[[A]], %[[A]]
// CHECK-NEXT:    %[[PRODUCT:.*]] = arith.muli %[[SUM]], %[[A]]
// CHECK-NOT:     arith.divsi
// CHECK:         return %[[PRODUCT]]
func.func @f(%a: i32) -> i32
"""
UNCHECKED = "// RUN: opt %s | FileCheck %s\nfunc.func @f(%a: i32) -> i32\n"


@pytest.fixture(scope="module")
def holds(prebuilt, tmp_path_factory):
    file, program = tmp_path_factory.mktemp("checks") / "test", shutil.which("FileCheck", path=prebuilt.search_path)

    def holds(output, text, options=()):
        file.write_text(text, newline="")
        return not run(program, file, *options, stdin=output).status

    return holds


@pytest.fixture(scope="module")
def update(holds):
    def update(text, *runs):
        """Each run is an output, or an output with FileCheck's options."""
        pairs = [(each, ()) if isinstance(each, str) else (each[0], each[1:]) for each in runs]
        lines = [
            RunLine(Options.parse(words), output, partial(holds, output, options=words)) for output, words in pairs
        ]
        return mended_for_all(text, lines)

    return update


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("right", "wrong"),
    [("arith.addi", "arith.subi"), ("LABEL: func @f", "LABEL: func @g"), (": i32)", ": i64)"), ("return", "yield")],
)
def test_one_wrong_word_is_all_that_changes(update, right, wrong, ending):
    text = RIGHT.replace("\n", ending)
    assert update(text.replace(right, wrong, 1), OUTPUT) == text


def test_a_new_line_of_output_gets_a_check_and_the_next_stays_strict(update):
    output = OUTPUT.replace("    %1 =", "    %7 = arith.xori %0, %0 : i32\n    %1 =")
    added = "// CHECK-NEXT:    %[[XORI:.*]] = arith.xori %[[SUM]], %[[SUM]] : i32\n"
    assert update(RIGHT, output) == RIGHT.replace(
        "// CHECK-NEXT:    %[[PRODUCT", added + "// CHECK-NEXT:    %[[PRODUCT"
    )


@pytest.mark.parametrize(
    "output",
    [
        OUTPUT.replace("    return", "    %2 = arith.divsi %1, %1 : i32\n    return"),
        OUTPUT.replace("arith.muli", "arith.divsi"),
    ],
)
def test_what_a_check_not_forbids_is_never_let_through(update, output):
    with pytest.raises(Unmendable, match="CHECK-NOT"):
        update(RIGHT, output)


def test_new_checks_stand_above_their_function_and_capture_values(update, holds):
    text = update(UNCHECKED, OUTPUT)
    assert text.endswith("}\nfunc.func @f(%a: i32) -> i32\n")
    assert "%[[MULI:.*]] = arith.muli %[[ADDI]], %[[ARG0]] : i32" in text
    assert holds(OUTPUT.replace("%0", "%5"), text)
    assert not holds(OUTPUT.replace("muli %0", "muli %arg0"), text)


def test_no_output_is_nothing_to_expect(update):
    with pytest.raises(Unmendable, match="printed nothing"):
        update(RIGHT, "\n")


def test_checks_that_another_run_line_needs_stay(update):
    with pytest.raises(Unmendable, match="another RUN line"):
        update(RIGHT, OUTPUT, OUTPUT.replace("addi", "subi"))


def test_run_lines_with_a_shared_prefix_each_get_their_own_checks(update, holds):
    other = OUTPUT.replace("addi", "subi")
    text = update(UNCHECKED, (OUTPUT, "--check-prefixes=BOTH,ADD"), (other, "--check-prefixes=BOTH,SUB"))
    assert text.count("BOTH:") == 1
    assert not holds(other, text, ["--check-prefixes=BOTH,ADD"])
    assert not holds(OUTPUT, text, ["--check-prefixes=BOTH,SUB"])


def test_a_new_prefix_beside_old_checks_is_asked_for(update):
    with pytest.raises(Unmendable, match="prefix NEW has no check"):
        update(RIGHT, OUTPUT, (OUTPUT, "--check-prefixes=CHECK,NEW"))


def test_no_output_becomes_a_command_for_lit(update):
    assert update(UNCHECKED, "%0 = my.dry_run #aRUN: false\n%run = my.op RUN: false\n").count("RUN:") == 1


WORDS = ["[[", "]]", "{{", "}}", "[", "{", "%0", "%x = ", "#map", "^bb1", '"', "\\", " ", "a", "@f(", "RUN:", "*", "$"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), max_size=6).map("".join), max_size=4))
def test_new_checks_hold_on_any_output_and_notice_a_change(update, holds, lines):
    output = "".join(f"op {line}\n" for line in [*lines, ""])
    text = update(UNCHECKED, output)
    assert text.count("RUN:") == 1
    assert not holds(output.replace("op", "other", 1), text)
