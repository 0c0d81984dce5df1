"""Long programs take memory in step with their length, and give LLVM no long function."""

import itertools

import pytest
from support.compilers import function_bodies, main


def reshapes(start, length):
    links = (f"var v{n + 1}<{('2, 3', '3, 2')[n % 2]}> = v{n}" for n in range(length))
    return main(f"var v0 = {start}", *links, f"print(v{length})")


def shapes_of_one_literal(count):
    """The literal grows with the count, and each shape is new: three axes of 2 among axes of 1."""
    shapes = (
        ", ".join("2" if axis in twos else "1" for axis in range(24)) for twos in itertools.combinations(range(24), 3)
    )
    links = (f"var v{n + 1}<{shape}, {count * 4}> = same(v{n})" for n, shape in zip(range(count), shapes, strict=False))
    literal = [n % 7 for n in range(count * 32)]
    return "def same(x) { return x; }\n" + main(f"var v0 = {literal}", *links, f"print(v{count})")


def passed_along(length):
    links = (f"var v{n + 1} = same(v{n}); v{n + 1} + v{n + 1}" for n in range(length))
    return "def same(x) { return x; }\n" + main("var v0 = [1, 2] + [1, 2]", *links, f"print(v{length})")


def nameless_structs(count):
    structs = "".join(f"struct S{n} {{ var field{n}; }}\n" for n in range(count))
    return structs + main(*(f"var v{n} = {{{n}}}.field{n}" for n in range(count)), f"print(v{count - 1})")


_ELIDED = "-mlir-elide-elementsattrs-if-larger=1"
ROW = "[1, 2, 3, 4, 5, 6]"
LONG = {
    "reshapes of a computed value": (lambda: reshapes(f"{ROW} + {ROW}", 8000), [2, 4, 6, 8, 10, 12]),
    "reshapes of a literal": (lambda: reshapes(ROW, 8000), [1, 2, 3, 4, 5, 6]),
    "shapes of a large literal": (lambda: shapes_of_one_literal(1000), [n % 7 for n in range(32_000)]),
    "a value that calls pass along": (lambda: passed_along(8000), [2, 4]),
    "fields of nameless structs": (lambda: nameless_structs(8000), [7999]),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", LONG)
def test_a_long_program_is_right_and_needs_little_memory(compilers, name):
    make, values = LONG[name]
    source = make()
    assert compilers.values(7, source) == compilers.values(7, source, "-opt") == values
    floor = compilers.peak_memory(7, main("print(1)"), "-emit=jit")
    assert compilers.peak_memory(7, source, "-emit=jit") - floor < 64 << 20


@pytest.mark.parametrize("start", [ROW, f"{ROW} + {ROW}"])
def test_a_folded_chain_of_reshapes_keeps_a_short_location(compilers, start):
    for chapter in (3, 7):
        dump = compilers.dump(chapter, reshapes(start, 201), "mlir", "-opt", "-mlir-print-debuginfo")
        assert 0 < max(line.count('"-":') for line in dump.splitlines()) <= 32


def test_the_reshape_of_a_large_literal_is_folded(compilers):
    source = main(f"var a<100, 100> = {list(range(10_000))}", "print(a)")
    assert "toy.reshape" not in compilers.dump(3, source, "mlir", "-opt")


def test_large_literals_are_copied_only_until_the_allowance_is_used(compilers):
    """The 2,097,152 elements of the allowance are 64 copies of this literal, and serve the whole module."""
    literal = [n % 7 for n in range(32_768)]
    shapes = [f"{'1, ' * ones}{rows}, {len(literal) // rows}" for ones in range(20) for rows in (1, 2)]
    source = main(f"var v = {literal}", *(f"var v{n}<{shape}> = v; print(v{n})" for n, shape in enumerate(shapes)))
    dump = compilers.dump(3, source + source.replace("main", "other"), "mlir", "-opt", _ELIDED)
    assert dump.count("toy.reshape") == 2 * 40 - 64


def test_many_prints_share_their_loops_and_pass_no_literal_around(compilers):
    source = main(*(f"print([[{n}, 2], [3, 4]]); print([{n}])" for n in range(100)))
    expected = "".join(f"{n}.000000 2.000000 \n3.000000 4.000000 \n{n}.000000 " for n in range(100))
    for flags in ([], ["-opt"], ["-g"]):
        assert compilers.dump(6, source, "jit", *flags) == expected
    bodies = function_bodies(compilers.dump(6, source, "llvm"))
    assert sum("@printf" in body for body in bodies) == 2
    calls = [body for body in bodies if "@main.part" in body and "@main()" in body]
    assert calls[0].count("@malloc") <= calls[0].count("@main.part")
