"""In chapters 8 and 9, a long program gives LLVM no long function."""

import numpy as np
import pytest
from support.compilers import function_bodies, main

pytestmark = pytest.mark.slow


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
