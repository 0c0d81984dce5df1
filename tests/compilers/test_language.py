"""Valid programs at the edges of the language."""

import pytest
from support.compilers import main

PROGRAMS = {
    "forms of numbers": (main("print([.5, 5., 007, 0.125])"), [0.5, 5, 7, 0.125]),
    "a number too small to hold": (main("print(0." + "0" * 400 + "1)"), [0]),
    "precedence": (main("print(1 + 2 * 3)", "print((1 + 2) * 3)"), [7, 9]),
    "empty statements and loose commas": ("def main() { ;; var a<,1 2,,> = [3, 4];; print(a); }", [3, 4]),
    "an empty shape": (main("var a<> = [3, 4]", "print(a)"), [3, 4]),
    "expression statements": (main("1 + 2", "transpose([1])", "print(3)"), [3]),
    "a call before its definition": (main("print(later(2))") + "def later(x) { return x * x; }", [4]),
    "a call without a value": ("def show(v) { print(v); }\n" + main("show([[6, 5]])"), [6, 5]),
    "a print in a callee": ("def echo(v) { print(v); return v; }\n" + main("print(echo(8) + echo(1))"), [8, 1, 9]),
    "an unused call that prints": ("def echo(v) { print(v); return v; }\n" + main("var x = echo(2)"), [2]),
    "a reshape of a computed value": (
        main("var a<2, 2> = [1, 2, 3, 4] * [2, 2, 2, 2]", "print(transpose(a))"),
        [2, 6, 4, 8],
    ),
    "a computed element fills a shape": (main("var a<3> = [[1]] + [[1]]", "print(a)"), [2, 2, 2]),
    "a large fill": (main("var a<70> = 1.5", "print(a + a)"), [3] * 70),
    "a large literal": (main(f"print(transpose({[list(range(70))]}))"), list(range(70))),
    "names from C": ("def printf(x) { return x; } def malloc() { return 4; }\n" + main("print(printf(malloc()))"), [4]),
    "a variable named like a function": (main("var print = 2", "var main = 3", "print(print * main)"), [6]),
    "keywords of other languages as names": (
        main("var for = 2", "for * for", "if(for)", "var else = while(for)", "print(else)")
        + "def if(do) { print(do); } def while(int) { return int + int; }",
        [2, 4],
    ),
    "an unused generic function": ("def idle(a, b) { return a + b; }\n" + main("print(1)"), [1]),
    "nothing to do": ("def main() {}", []),
    "BOM and CRLF": ("\ufeff# é\r\ndef main() {\r\n print([1, 2]); # end\r\n}", [1, 2]),
    "CR alone": ("# note\rdef main() {\r print(1);\r}\r", [1]),
    "a comment in Latin-1": (b"# caf\xe9\ndef main() { print(1); }", [1]),
}

PAIR = "struct Pair { var a; var b; }\n"
STRUCT_PROGRAMS = {
    "a field of a call": (PAIR + main("print(make().b)") + "def make() { Pair p = {1, 2}; return p; }", [2]),
    "a field of a literal": (PAIR + main("print({1, [2, 3]}.b)"), [2, 3]),
    "a field of a nameless result": (PAIR + "def make() { return {1, 2}; }" + main("print((make()).a)"), [1]),
    "an alias": (PAIR + main("Pair p = {1, 2}", "var q = p", "print(q.b)"), [2]),
    "a literal as an argument": (PAIR + "def sum(Pair p) { return p.a + p.b; }" + main("print(sum({1, 2}))"), [3]),
    "a struct defined after its use": (main("Pair p = {1, 2}", "print(p.a)") + PAIR, [1]),
    "a struct without fields": ("struct Nothing {} def f(Nothing n) {}" + main("print(1)"), [1]),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_every_chapter_accepts_it_and_the_values_are_right(compilers, name):
    source, values = PROGRAMS[name]
    for chapter, flags in {1: "ast", 2: "mlir", 3: "mlir -opt", 4: "mlir -opt", 5: "mlir-affine"}.items():
        compilers.dump(chapter, source, *flags.split())
    for chapter in (6, 7):
        assert compilers.values(chapter, source) == compilers.values(chapter, source, "-opt") == values


@pytest.mark.parametrize("name", STRUCT_PROGRAMS)
def test_struct_programs(compilers, name):
    source, values = STRUCT_PROGRAMS[name]
    assert compilers.values(7, source) == compilers.values(7, source, "-opt") == values


def test_print_ends_a_line_after_each_turn_of_every_loop_but_the_innermost(compilers):
    source = main("print(1)", "print([2])", "print([[[3], [4]], [[5], [6]]])")
    assert compilers.dump(6, source, "jit") == "1.000000 2.000000 3.000000 \n4.000000 \n\n5.000000 \n6.000000 \n\n"


def test_code_after_return_gets_a_warning(compilers):
    result = compilers(6, main("print(1)", "return", "print(2)"), "-emit=jit").check()
    assert result.stdout == "1.000000 "
    assert "-:4:3: warning: code after 'return'" in result.stderr


def test_struct_is_an_ordinary_name_before_chapter_7(compilers):
    assert compilers.values(6, main("var struct = 2", "print(struct)")) == [2]


def test_an_empty_file_is_an_empty_module(compilers):
    assert [compilers.dump(chapter, "# nothing\n", "ast") for chapter in (1, 7)] == ["  Module:\n"] * 2


def test_small_literals_become_stores_and_large_ones_data(compilers):
    small, large = (compilers.dump(5, main(f"print({list(range(size))})"), "mlir-affine") for size in (64, 65))
    assert (small.count("affine.store"), "memref.global" in small) == (64, False)
    assert (large.count("affine.store"), "memref.global" in large) == (0, True)


def test_equal_literals_share_a_global_whose_name_is_free(compilers):
    first, second = list(range(65)), list(range(1, 66))
    text = compilers.dump(7, main(f"print({first})", f"print({second})", f"print({first})"), "mlir")
    text = text.replace("module {", 'module { memref.global "private" @literal.1 : memref<f64> = dense<1.0>')
    lowered = compilers.opt(text, "--convert-toy-to-affine").check().stdout
    assert (lowered.count("memref.global"), lowered.count("memref.get_global")) == (3, 3)
    assert compilers.values(7, lowered, "-x", "mlir") == first + second + first


def test_a_long_program_is_split_into_parts_that_stay_short(compilers):
    source = main("var a = [1, 2]", "print(" + " + ".join(["a"] * 500) + ")")
    parts = compilers.dump(7, source, "mlir-affine").split("func.func")
    assert max(part.count("affine.for") for part in parts) <= 16
    assert compilers.values(7, source) == compilers.values(7, source, "-opt") == [500, 1000]


def test_a_chain_of_large_tensors_reuses_memory(compilers):
    """Forty buffers of 128 MiB would not fit under the tests' 4 GiB cap."""
    source = main("var a<4096, 4096> = 1", "print(" + " + ".join(["a"] * 40) + ")")
    lines = compilers.dump(7, source, "mlir-affine").split("func.func")[1].splitlines()
    live = peak = 0
    for line in lines:
        live += ("memref.alloc" in line) - ("memref.dealloc" in line)
        peak = max(peak, live)
    assert (live, peak) == (0, 3)
