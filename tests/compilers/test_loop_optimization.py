"""-opt keeps the values of any loops, and keeps its own work in bounds."""

import pytest
from support.compilers import main
from support.loop_nests import GATHERS, LIKE_TOY, REDUCTIONS, UPDATES, Program, loop_program
from support.seeding import EXAMPLES, FEW


def check(compilers, source, output):
    for flags in ([], ["-opt"]):
        assert compilers.dump(7, source, "jit", "-x", "mlir", *flags) == output, source


def count_loops(compilers, source, *flags):
    return compilers.dump(7, source, "mlir-affine", *flags).count("affine.for")


def chain(shape, length):
    links = (f"var v{n + 1} = transpose(v{n}) * v0" for n in range(length))
    return main(f"var v0<{shape}> = 1", *links, f"print(v{length})")


@pytest.mark.parametrize("steps", [[], GATHERS, REDUCTIONS, UPDATES], ids=["toy", "gathers", "reductions", "updates"])
@pytest.mark.parametrize(
    "seeds",
    [pytest.param(range(FEW), id="first"), pytest.param(range(FEW, EXAMPLES // 2), id="more", marks=pytest.mark.slow)],
)
def test_random_loops_match_numpy(compilers, steps, seeds):
    for seed in seeds:
        check(compilers, *loop_program(seed, LIKE_TOY + steps))


@pytest.mark.parametrize("seed", range(4))
def test_a_product_that_is_transposed_is_summed_once(compilers, seed):
    program = Program(seed)
    program.show(program.transpose(program.product(program.literal(4, 3))))
    check(compilers, program.text(), program.output)


def test_a_buffer_is_filled_whole_though_a_later_nest_reads_only_its_diagonal(compilers):
    program = Program(0)
    whole = program.transpose(program.literal(2, 2))
    program.show(program.diagonal(program.transpose(whole)))
    program.show(whole)
    check(compilers, program.text(), program.output)


def test_two_parameters_may_be_one_buffer(compilers):
    source = """
    func.func @flip(%from: memref<2x2xf64>, %to: memref<2x2xf64>) {
      %between = memref.alloc() : memref<2x2xf64>
      affine.for %i = 0 to 2 { affine.for %j = 0 to 2 {
        %x = affine.load %from[%j, %i] : memref<2x2xf64>
        affine.store %x, %between[%i, %j] : memref<2x2xf64> } }
      affine.for %i = 0 to 2 { affine.for %j = 0 to 2 {
        %x = affine.load %between[%i, %j] : memref<2x2xf64>
        affine.store %x, %to[%i, %j] : memref<2x2xf64> } }
      return
    }
    memref.global "private" @grid : memref<2x2xf64> = dense<[[1.0, 2.0], [3.0, 4.0]]>
    func.func @main() {
      %grid = memref.get_global @grid : memref<2x2xf64>
      call @flip(%grid, %grid) : (memref<2x2xf64>, memref<2x2xf64>) -> ()
      toy.print %grid : memref<2x2xf64>
      return
    }"""
    assert compilers.values(7, source, "-x", "mlir", "-opt") == [1, 3, 2, 4]


FUSED = {
    "rank 2": chain("2, 2", 10),
    "rank 3": chain("2, 2, 2", 10),
    "a few nests of rank 4": chain("2, 2, 2, 2", 2),
    "the parts of a long program": chain("2, 2", 100),
    "a reshape": main("var a<4, 6> = 1", "var b<2, 12> = a + a", "print(b * b)"),
    "a fill": main("var a<3, 3> = 1 + 1", "print(a * a + a)"),
}


@pytest.mark.parametrize("name", FUSED)
def test_toys_own_loops_are_fused(compilers, name):
    assert count_loops(compilers, FUSED[name], "-opt") <= count_loops(compilers, FUSED[name]) * 0.7


@pytest.mark.parametrize("rank", [4, 6, 8])
def test_many_deep_nests_are_not_fused(compilers, rank):
    source = chain("2, " * rank, 10)
    assert count_loops(compilers, source, "-opt") == count_loops(compilers, source)


def test_only_a_short_program_is_unrolled(compilers):
    def count_calls(prints):
        source = main(*(f"var a{n}<4, {n + 4}> = 1; print(a{n})" for n in range(prints)))
        return compilers.dump(7, source, "llvm", "-opt").count("@printf(ptr nonnull")

    assert (count_calls(1), count_calls(20)) == (16, 20)
