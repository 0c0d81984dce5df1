"""Random programs against NumPy."""

from itertools import product

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support.harness import run
from support.programs import programs
from support.seeding import EXAMPLES, FEW, seeded


def check(compilers, program, chapters):
    source, output = program
    # The sign of a NaN is not defined, and printf shows it.
    assume("nan" not in output)
    for chapter in chapters:
        assert compilers.dump(chapter, source, "jit") == output
        assert compilers.dump(chapter, source, "jit", "-opt") == output


@seeded(FEW * 2)
@given(program=programs(with_structs=False))
def test_values_match_numpy(compilers, program):
    check(compilers, program, [6])


@seeded(FEW * 3)
@given(program=programs(with_structs=True))
def test_values_match_numpy_with_structs(compilers, program):
    check(compilers, program, [7])


@pytest.mark.slow
@seeded(EXAMPLES // 2)
@given(data=st.data(), with_structs=st.booleans())
def test_the_values_of_many_more_programs_match_numpy(compilers, data, with_structs):
    check(compilers, data.draw(programs(with_structs=with_structs)), [7] if with_structs else [6, 7])


@pytest.mark.slow
@seeded(EXAMPLES // 10)
@given(program=programs(with_structs=True, statements=(40, 70)))
def test_programs_long_enough_to_be_split_match_numpy(compilers, program):
    check(compilers, program, [7])


@seeded(FEW)
@given(program=programs(with_structs=True))
def test_printed_ir_parses_back_to_itself_and_still_runs(compilers, program):
    source, output = program
    assume("nan" not in output)
    for stage, flags in product(["mlir", "mlir-affine", "mlir-llvm"], [[], ["-opt"]]):
        text = compilers.dump(7, source, stage, *flags)
        assert compilers.dump(7, text, "mlir", "-x", "mlir") == text
        assert compilers.dump(7, text, "jit", "-x", "mlir") == output


@seeded(FEW)
@given(program=programs(with_structs=True))
def test_llvm_ir_runs_under_lli(compilers, prebuilt, program):
    source, output = program
    assume("nan" not in output)
    for flags in ([], ["-opt"], ["-g"]):
        text = compilers.dump(7, source, "llvm", *flags)
        assert run(prebuilt.prefix / "bin/lli", stdin=text).check().stdout == output
