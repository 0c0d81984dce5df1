"""Long programs take memory in step with their length, and give LLVM no long function."""

import itertools
import re

import numpy as np
import pytest
from support.compilers import main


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


ROW = "[1, 2, 3, 4, 5, 6]"
LONG = {
    "reshapes of a computed value": (lambda: reshapes(f"{ROW} + {ROW}", 8000), [2, 4, 6, 8, 10, 12]),
    "reshapes of a literal": (lambda: reshapes(ROW, 8000), [1, 2, 3, 4, 5, 6]),
    "shapes of a large literal": (lambda: shapes_of_one_literal(1000), [n % 7 for n in range(32_000)]),
    "a value that calls pass along": (lambda: passed_along(8000), [2, 4]),
    "fields of nameless structs": (lambda: nameless_structs(8000), [7999]),
}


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


def function_bodies(llvm_ir):
    return re.findall(r"(?ms)^define .*?^}", llvm_ir)


def test_many_prints_share_their_loops_and_pass_no_literal_around(compilers):
    source = main(*(f"print([[{n}, 2], [3, 4]]); print([{n}])" for n in range(100)))
    expected = "".join(f"{n}.000000 2.000000 \n3.000000 4.000000 \n{n}.000000 " for n in range(100))
    for flags in ([], ["-opt"], ["-g"]):
        assert compilers.dump(6, source, "jit", *flags) == expected
    bodies = function_bodies(compilers.dump(6, source, "llvm"))
    assert sum("@printf" in body for body in bodies) == 2
    calls = [body for body in bodies if "@main.part" in body and "@main()" in body]
    assert calls[0].count("@malloc") <= calls[0].count("@main.part")


def products_of_new_shapes(count):
    links = (f"var w{n}<{n + 1}, {n + 2}> = 0.5; var v{n + 1} = v{n} @ w{n}" for n in range(count))
    return main("var v0<2, 1> = 1", *links, f"print(v{count})")


def values_with_two_readers(count):
    links = (f"var v{n + 1} = transpose(v{n}) * half + v{n} * half" for n in range(count))
    return main("var v0 = [[1, 2], [4, 8]]", "var half<2, 2> = 0.5", *links, f"print(v{count})")


STEPS = {
    "equal products": (lambda n: main("var a = [[1, 1], [0, 1]]", "print(a" + " @ a" * n + ")"), [1, 13, 0, 1]),
    "products of new shapes": (products_of_new_shapes, [np.prod(np.arange(1, 13) / 2)] * 26),
    "values with two readers": (values_with_two_readers, [1, 3, 3, 8]),
}


@pytest.mark.parametrize("chapter", [8, 9])
@pytest.mark.parametrize("name", STEPS)
def test_no_function_gets_more_loops_as_a_program_gets_more_steps(later_compilers, name, chapter):
    make, values = STEPS[name]

    def most_branches(count):
        bodies = function_bodies(later_compilers.dump(chapter, make(count), "llvm"))
        return max(body.count(" br i1") for body in bodies)

    assert most_branches(36) < 2 * most_branches(12)
    for flags in (["-g"], ["-opt"]):
        assert later_compilers.values(chapter, make(12), *flags) == values


def test_llvm_does_not_put_the_steps_together_again(later_compilers):
    bodies = function_bodies(later_compilers.dump(8, products_of_new_shapes(8), "llvm", "-opt"))
    assert sum(body.startswith("define internal") and "@step." in body for body in bodies) >= 8


def test_the_loops_that_a_schedule_of_ones_own_leaves_get_functions(later_compilers, tmp_path):
    script = tmp_path / "schedule.mlir"
    script.write_text(later_compilers(8, "", "-print-schedule").check().stdout)
    source = main("var a<8, 8> = 0.125", "print(a" + " @ a" * 20 + ")")
    assert "@step." not in later_compilers.dump(8, source, "mlir-vector", "-schedule", script)
    bodies = function_bodies(later_compilers.dump(8, source, "llvm", "-schedule", script))
    assert max(body.count(" br i1") for body in bodies) < 20
    assert later_compilers.values(8, source, "-schedule", script) == [0.125] * 64
