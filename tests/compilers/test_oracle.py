"""Random programs against NumPy."""

import pytest
from hypothesis import assume, given
from support.harness import run
from support.programs import programs
from support.seeding import EXAMPLES, seeded


def check(compilers, program, chapters):
    source, output = program
    # The sign of a NaN is not defined, and printf shows it.
    assume("nan" not in output)
    for chapter in chapters:
        assert compilers.dump(chapter, source, "jit") == output
        assert compilers.dump(chapter, source, "jit", "-opt") == output


@seeded(EXAMPLES)
@given(program=programs(with_structs=False))
def test_values_match_numpy(compilers, program):
    check(compilers, program, [6, 7])


@seeded(EXAMPLES)
@given(program=programs(with_structs=True))
def test_values_match_numpy_with_structs(compilers, program):
    check(compilers, program, [7])


@seeded(EXAMPLES // 10)
@given(program=programs(with_structs=True, statements=(40, 70)))
def test_programs_long_enough_to_be_split_match_numpy(compilers, program):
    check(compilers, program, [7])


@pytest.mark.parametrize("flags", [[], ["-opt"]])
@seeded(EXAMPLES // 6)
@given(program=programs(with_structs=True))
def test_printed_ir_parses_back_to_itself_and_still_runs(compilers, flags, program):
    source, output = program
    assume("nan" not in output)
    for stage in ("mlir", "mlir-affine", "mlir-llvm"):
        text = compilers.dump(7, source, stage, *flags)
        assert compilers.dump(7, text, "mlir", "-x", "mlir") == text
        assert compilers.dump(7, text, "jit", "-x", "mlir") == output


@pytest.mark.parametrize("flags", [[], ["-opt"], ["-g"]])
@seeded(EXAMPLES // 6)
@given(program=programs(with_structs=True))
def test_llvm_ir_runs_under_lli(compilers, prebuilt, flags, program):
    source, output = program
    assume("nan" not in output)
    assert run(prebuilt.prefix / "bin/lli", stdin=compilers.dump(7, source, "llvm", *flags)).check().stdout == output
