"""Past a limit the refusal is located, under a 4 GiB cap. Just inside it, the program works."""

import pytest
from support.compilers import assert_located_error, main

DEEP = 200_000


def doubling(levels, body):
    functions = "".join(f"def f{level + 1}(x) {{ {body.format(f=f'f{level}')} }}\n" for level in range(levels))
    return "def f0(x) { return x; }\n" + functions + main(f"f{levels}(1)")


def doubling_structs(levels):
    return "struct S0 { var x; }\n" + "".join(f"struct S{n + 1} {{ S{n} a; S{n} b; }}\n" for n in range(levels))


TOO_MUCH = {
    "brackets": (lambda: main("print(" + "[" * DEEP + "1" + "]" * DEEP + ")"), "256 nested"),
    "parentheses": (lambda: main("(" * DEEP + "1" + ")" * DEEP), "256 nested"),
    "calls": (lambda: main("f(" * DEEP + "1" + ")" * DEEP), "256 nested"),
    "braces": (lambda: main("{" * DEEP + "1" + "}" * DEEP), "256 nested"),
    "operators": (lambda: main("1" + " + 1" * DEEP), "10000 operators"),
    "statements": (lambda: "def main() {" + "1;" * 3_000_000 + "}", "names and expressions"),
    "source": (lambda: "#" * (65 << 20), "64 MiB"),
    "rank of a literal": (lambda: main("[" * 33 + "1" + "]" * 33), "limit of 32"),
    "rank of a shape": (lambda: main("var a<" + "1," * DEEP + "> = 1"), "limit of 32"),
    "elements": (lambda: main("var a<8192, 8193> = 1"), "67108864 elements"),
    "a product that overflows": (lambda: main("var a<4294967296, 4294967296> = 1"), "67108864 elements"),
    "inlining": (lambda: doubling(40, "return {f}(x) + {f}(x);"), "200000 operations"),
    "inlining without values": (lambda: doubling(70, "{f}(x); {f}(x);"), "200000 operations"),
    "fields": (lambda: doubling_structs(40), "1000 fields"),
    "memory": (
        lambda: main(*(f"var a{n}<8192, 8192> = {n}" for n in range(5)), *[f"print(a{n % 5})" for n in range(10)]),
        "2 GiB",
    ),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_refusal(compilers, name):
    make, words = TOO_MUCH[name]
    result = compilers(7, make(), "-emit=jit", "-opt")
    assert_located_error(result, words)
    assert len(result.stderr) < 1000


@pytest.mark.parametrize("bracket", ["[]", "{}", "()", "<>"])
def test_deep_ir_is_refused_before_mlir_recurses_into_it(compilers, bracket):
    source = "module attributes {a = " + bracket[0] * DEEP + bracket[1] * DEEP + "} {}"
    assert_located_error(compilers(7, source, "-x", "mlir"), "nested brackets", 1)


@pytest.mark.parametrize(
    ("levels", "body", "words"), [(40, "[#a{0}, #a{0}]", "1024 MiB"), (DEEP, "[#a{0}]", "nested brackets")]
)
def test_aliases_count_as_written_out(compilers, levels, body, words):
    aliases = "".join(f"#a{level + 1} =\n {body.format(level)}\n" for level in range(levels))
    source = f"#a0 = 1\n{aliases}module attributes {{a.b = #a{levels}}} {{}}"
    assert_located_error(compilers(2, source, "-x", "mlir"), words)


def test_ir_that_overflows_the_parsers_stack_without_brackets(compilers):
    source = "module attributes {a.b = affine_map<(d) -> (" + "-" * 2_000_000 + "d)>} {}"
    compilers(2, source, "-x", "mlir").refused(1, "-:1:1: error: MLIR could not read")


@pytest.mark.slow
def test_nests_too_deep_to_optimize_still_run(compilers):
    source = main(
        "var a<" + "2," * 18 + "> = 3", "var b<" + "4," * 9 + "> = transpose(a + a) * a", "print(transpose(b))"
    )
    assert compilers.values(7, source, "-opt") == [18] * 2**18


def test_the_memory_limit_points_at_a_use_of_a_merged_literal(compilers):
    literals = [f"var {name}{n}<8192, 8192> = {n}" for name in "ab" for n in range(5)]
    prints = [f"print({name}{n})" for name in "ab" for n in range(5)]
    result = compilers(7, "\n" + main(*literals, *prints), "-emit=jit")
    assert_located_error(result, "2 GiB")
    assert not result.stderr.startswith("-:1:")


def test_an_endless_input_is_refused(compilers):
    assert_located_error(compilers(1, "", "/dev/zero"), "64 MiB")


def test_just_inside_the_limits(compilers):
    assert compilers.values(7, main("print(" + "(" * 255 + "1" + ")" * 255 + ")")) == [1]
    assert compilers.values(7, main("print(transpose(" + "[" * 32 + "1, 2" + "]" * 32 + "))"), "-opt") == [1, 2]
    assert (
        compilers.dump(7, main("var a = 1", "print(a" + " + a" * 10_000 + ")"), "mlir", "-opt").count("toy.add")
        == 10_000
    )


@pytest.mark.slow
def test_call_chains_may_be_as_deep_as_the_program_is_long(compilers):
    functions = "".join(f"def f{level}(x) {{ return f{level + 1}(x); }}\n" for level in range(20_000))
    assert compilers.values(7, main("print(f0(3))") + functions + "def f20000(x) { return x * x; }") == [9]
