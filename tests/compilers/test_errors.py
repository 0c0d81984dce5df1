"""Wrong programs: each gets a located error, at the first stage that needs the fact, from the first chapter with it."""

import pytest
from support.compilers import assert_located_error, main

SYNTAX = [
    (main("print([1.2.3])"), "'1.2.3' is not a number", 2),
    (main("print(1e5)"), "'1e5' is not a number", 2),
    (main("print(0x10)"), "is not a number", 2),
    (main("print(1..2)"), "is not a number", 2),
    (main("print(" + "9" * 400 + ")"), "too large", 2),
    (main("print([])"), "expected a number or '['", 2),
    (main("print([[]])"), "expected a number or '['", 2),
    (main("print([1,])"), "expected a number or '['", 2),
    (main("print([1 2])"), "expected ',' or ']'", 2),
    (main("print([a])"), "expected a number or '['", 2),
    (main("print([[1, 2], 3])"), "row's shape differs", 2),
    (main("print([3, [1, 2]])"), "row's shape differs", 2),
    (main("print([[1, 2], [3]])"), "row's shape differs", 2),
    (main("print([[[1], [2]], [[3, 4]]])"), "row's shape differs", 2),
    (main("var a<2.5> = 1"), "whole number", 2),
    (main("var a<-1> = 1"), "whole number", 2),
    (main("var a<n> = 1"), "whole number", 2),
    (main("var a<99999999999999999999> = 1"), "too large", 2),
    (main("var a"), "expected '='", 2),
    (main("var def = 1"), "expected a name", 2),
    (main("print((1, 2))"), "expected ')'", 2),
    (main("print(1 +)"), "expected an expression", 2),
    (main("print(1) print(2)"), "expected ';'", 2),
    (main("print(é)"), "0xC3", 2),
    (main("print(\0)"), "0x00", 2),
    ("def main() {\n  print(1);\n", "expected '}'", 3),
    ("def f(a,) {}", "expected a name", 1),
    ("def main {}", "expected '('", 1),
    ("print(1);", "expected a definition", 1),
    (main("print(1)").encode("utf-16"), "UTF-8", 1),
]

OTHER_LANGUAGES = [
    (main("var a = [1]", "for x in a { print(x); }"), "no loops", 3),
    (main("for (var i = 0; i < 3; i = i + 1) {}"), "no loops", 2),
    (main("var a = 1", "while (a)\n{ print(a); }"), "no loops", 3),
    (main("do { print(1); } while (1)"), "no loops", 2),
    ("for x in [1] {}", "no loops", 1),
    (main("var a = 1", "if (a > 0) { print(a); }"), "no branches", 3),
    (main("if a print(a)"), "no branches", 2),
    (main("else { print(1); }"), "no branches", 2),
    (main("var a = 1", "a = 2"), "no assignment", 3),
    (main("var a = 1", "a += 2"), "no assignment", 3),
    (main("var a = 1", "a++"), "no assignment", 3),
    (main("print(1 * 4 / 2)"), "no division", 2),
    (main("print(2 ** 3)"), "no powers", 2),
    (main("print(1 == 1)"), "no comparisons", 2),
    (main("a<2> = [1, 2]"), "only after 'var name'", 2),
    (main("print(-1)"), "no unary minus", 2),
    (main("print([1, -2])"), "no unary minus", 2),
    (main('print("hello")'), "no strings", 2),
    (main("var a = [1]", "print(a[0])"), "no indexing", 3),
    (main("// note"), "starts with '#'", 2),
    (main("print(1) // note"), "starts with '#'", 2),
    ("/* note */ def main() {}", "starts with '#'", 1),
    ("int main() {}", "with 'def'", 1),
    ("import numpy", "no imports", 1),
    ("module {}", "-x mlir", 1),
    # Where the program defines such a word, it is not the cause.
    (main("var for = 1", "for + "), "expected an expression", 3),
    ("def if(a) {}\n" + main("if(1"), "expected ',' or ')'", 3),
]

NAMES = [
    (main("print(1)", "print(ghost)"), "unknown variable 'ghost'", 3),
    (main("var a = a"), "unknown variable 'a'", 2),
    (main("ghost(1)"), "unknown function 'ghost'", 2),
    (main("var n = 1", "var n = 2"), "'n' is already defined", 3),
    (main("print(2 - 1)"), "exercise", 2),
    (main("print()"), "'print' takes 1 argument, not 0", 2),
    (main("print(transpose(1, 2))"), "'transpose' takes 1 argument, not 2", 2),
    (main("var a = print(1)"), "'print' returns no value", 2),
    (main("print(f(1))") + "def f(a, b) { return a; }", "'f' takes 2 arguments, not 1", 2),
    (main("print(f())") + "def f() { return; }", "'f' returns no value", 2),
    (main("print(1 + f())") + "def f() {}", "'f' returns no value", 2),
    (main("var mine = 1", "f()") + "def f() { print(mine); }", "unknown variable 'mine'", 5),
    ("def f(a, a) {}", "'a' is already defined", 1),
    ("def f(a) {\n var a = 1; }", "'a' is already defined", 2),
    ("def f() {}\ndef f() {}", "'f' is already defined", 2),
    ("def print(a) {}", "built in", 1),
    ("def transpose(a) { return a; }", "built in", 1),
    (main("var a<2, 4> = [9, 8, 7, 6, 5]"), "5 elements into 2x4", 2),
    (main("var a<1> = [1, 2]"), "2 elements into 1", 2),
    (main("var a<2, 0> = 1"), "at least 1", 2),
    (main("var a<2> = 1", "var b<3> = a", "print(b)"), "2 elements into 3", 3),
]

SHAPES = [
    (main("var a = [[1, 2, 3]]", "var b = [[1], [2], [3]]", "print(a * b)"), "1x3 and 3x1", 4),
    (main("print(3 * [1, 2])"), "scalar and 2", 2),
    (main("print([1] + [[1]])"), "1 and 1x1", 2),
    (main("var unused = [1] + [1, 2]"), "1 and 2", 2),
    (main("var a<3> = [1, 2] + [1, 2]"), "2 elements into 3", 2),
    (main("var a<3> = [1, 2] + [1, 2]", "var b<3, 1> = a", "print(b)"), "2 elements into 3", 2),
    (main("var a<3> = transpose(transpose([1, 2]))", "print(a)"), "2 elements into 3", 2),
    ("def f(a) {\n return a + transpose(a); }\n" + main("print(f([[1]]))", "print(f([[1, 2]]))"), "1x2 and 2x1", 2),
    ("def f(a) {\n var b<4> = a; return b; }\n" + main("print(f([1, 2]))"), "2 elements into 4", 2),
    ("def f(a) {\n return f(a); }\n" + main("print(f(1))"), "recursion", 2),
    ("def f() { g(); }\ndef g() { h(); }\ndef h() { f(); }\n" + main("f()"), "recursion", None),
    (main("main()"), "recursion", 2),
]

ENTRY = [
    ("def start() { print(1); }", "'main'", 1),
    ("\ndef main(a) { print(a); }", "'main' cannot have parameters", 2),
    (main("print(1)", "return 1"), "'main' cannot return a value", 3),
]

POINT = "struct Point { var x; var y; } struct Size { var x; var h; }\n"
STRUCTS = [
    (POINT + main("Point p = {1, 2}", "print(p.z)"), "struct 'Point' has no field 'z'", 4),
    (POINT + main("Point p = {1, 2}", "print(p)"), "expected a tensor, found struct 'Point'", 4),
    (POINT + main("Point p = {1, 2}", "print(p + p)"), "expected a tensor", 4),
    (POINT + main("Point p = {1, 2}", "print(1 * p)"), "expected a tensor", 4),
    (POINT + main("Point p = {1, 2}", "print(transpose(p))"), "expected a tensor", 4),
    (POINT + main("Point p = {1, 2}", "var q<2> = p"), "expected a tensor", 4),
    (POINT + main("Point p = {1, 2}", "Size s = p"), "expected struct 'Size', found struct 'Point'", 4),
    (POINT + main("Point p = {1, 2}", "print(p.x.y)"), "a tensor has no field 'y'", 4),
    (POINT + main("Point p = {1, 2}", "print(p.[1])"), "name of a field", 4),
    (POINT + main("Point p = {1}"), "expected struct 'Point'", 3),
    (POINT + main("Point p = {1, {2}}"), "expected struct 'Point'", 3),
    (POINT + main("Point p = [1, 2]"), "expected struct 'Point', found a tensor", 3),
    (POINT + main("Ghost p = {1, 2}"), "unknown struct 'Ghost'", 3),
    (POINT + main("let a = 1"), "declared with 'var'", 3),
    (POINT + main("print({1, 2}.x)"), "more than one struct", 3),
    (POINT + main("print({1, 2}.w)"), "no struct", 3),
    (POINT + main("Point p = {a, 2}"), "Parse error", 3),
    (POINT + main("Point p = {}"), "Parse error", 3),
    (POINT + main("f(1)") + "def f(Point p) {}", "expected struct 'Point', found a tensor", 3),
    (POINT + main("f({1, 2})") + "def f(t) {}", "expected a tensor, found a struct", 3),
    (POINT + "def f(Ghost g) {}", "unknown struct 'Ghost'", 2),
    (POINT + "def f(Point p) { var q = f(p); return p; }", "recursion", 2),
    (POINT + "struct Point { var x; }", "'Point' is already defined", 2),
    (POINT + "struct Twice { var x; var x; }", "'x' is already defined", 2),
    (POINT + "struct Loop { Loop next; }", "unknown struct 'Loop'", 2),
    (POINT + main("Point p = {[1], [1, 2]}", "print(p.x + p.y)"), "1 and 2", 4),
]


def cases(table):
    return pytest.mark.parametrize(("source", "words", "line"), table, ids=[row[1] for row in table])


@cases(SYNTAX + OTHER_LANGUAGES)
def test_syntax_errors(compilers, source, words, line):
    # Chapters 1 to 6 share one parser.
    for chapter in (1, 7):
        result = compilers(chapter, source, "-emit=ast")
        assert_located_error(result, words, line)
        assert "Parse error" in result.stderr


@cases(NAMES)
def test_errors_of_ir_generation(compilers, source, words, line):
    compilers.dump(1, source, "ast")
    assert_located_error(compilers(2, source, "-emit=mlir"), words, line)
    assert_located_error(compilers(7, source, "-emit=jit"), words, line)


@cases(SHAPES)
def test_errors_of_inlining_and_shape_inference(compilers, source, words, line):
    for chapter in (2, 7):
        assert "toy.func" in compilers.dump(chapter, source, "mlir")
    for chapter, flags in [(4, ["-opt"]), (5, ["-emit=mlir-affine"]), (6, ["-emit=jit"]), (7, ["-emit=jit", "-opt"])]:
        assert_located_error(compilers(chapter, source, *flags), words, line)


@cases(ENTRY)
def test_errors_of_lowering(compilers, source, words, line):
    compilers.dump(4, source, "mlir", "-opt")
    for chapter, stage in [(5, "mlir-affine"), (6, "llvm"), (7, "jit")]:
        assert_located_error(compilers(chapter, source, f"-emit={stage}"), words, line)


@cases(STRUCTS)
def test_misused_structs(compilers, source, words, line):
    assert_located_error(compilers(7, source, "-emit=jit"), words, line)


def test_an_error_in_a_callee_names_the_call_that_led_there(compilers):
    source = "def f(a, b) { return a + b; }\n" + main("print(f(1, 2))", "print(f(1, [2]))")
    assert "-:4:9: note: called from here" in compilers(6, source, "-emit=jit").stderr


def test_a_loop_is_refused_at_its_first_word(compilers):
    assert compilers(7, main("for x in y {}")).stderr.startswith("-:2:3: error: Parse error: Toy has no loops")


def test_the_caret_stands_under_the_mistake_despite_tabs(compilers):
    assert compilers(2, "def main() {\n\tprint(oops);\r\n}").stderr.splitlines()[1:] == ["\tprint(oops);", "\t      ^"]
