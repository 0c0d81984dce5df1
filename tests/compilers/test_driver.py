"""The compilers' command line."""

import re

import pytest
from support.compilers import main
from support.harness import ROOT, run

from toyforge.tutorial.generator.catalog import load_catalog

PROGRAM = main("print([1, 2])")


def test_dumps_go_to_stderr_and_values_to_stdout(compilers):
    for stage in ("ast", "mlir", "mlir-affine", "mlir-llvm", "llvm"):
        result = compilers(6, PROGRAM, f"-emit={stage}").check()
        assert (result.stdout, result.stderr) == ("", compilers.dump(6, PROGRAM, stage))
    result = compilers(6, PROGRAM, "-emit=jit", "-")
    assert (result.stdout, result.stderr) == ("1.000000 2.000000 ", "")


@pytest.mark.parametrize("stage", ["ast", "llvm", "jit"])
def test_output_files(compilers, tmp_path, stage):
    output = tmp_path / "my result"
    compilers(6, PROGRAM, f"-emit={stage}", "-o", output).check()
    assert output.read_text() == compilers.dump(6, PROGRAM, stage)
    compilers(6, "def", f"-emit={stage}", "-o", output).refused(1)
    assert output.read_text() == compilers.dump(6, PROGRAM, stage)
    compilers(6, PROGRAM, f"-emit={stage}", "-o", "/dev/full").refused(1, "No space left")
    compilers(6, PROGRAM, f"-emit={stage}", "-o", tmp_path / "no/folder").refused(1, "No such file")


def test_the_input_is_never_overwritten(compilers, tmp_path):
    (tmp_path / "a.toy").write_text(PROGRAM)
    compilers(2, "", "a.toy", "-o", "./a.toy", cwd=tmp_path).refused(2, "overwrite the input")
    assert (tmp_path / "a.toy").read_text() == PROGRAM


def test_wrong_calls(compilers, tmp_path):
    compilers(1, "", "missing.toy").refused(1, "cannot read missing.toy")
    compilers(1, "", tmp_path).refused(1, "Is a directory")
    compilers(5, PROGRAM, "-emit=jit").refused(2, "jit")
    compilers(2, PROGRAM, "-opt").refused(2, "-opt")
    compilers(7, "", "-x", "mlir", "-emit=ast").refused(2, "Toy source")


@pytest.mark.parametrize("chapter", range(1, 8))
def test_help_shows_our_options_alone(compilers, chapter):
    text = run(compilers.path(chapter), "--help").check().stdout
    assert "--emit" in text
    assert len(text.splitlines()) < 40
    assert ("=jit" in text) == (chapter >= 6)


def test_mlirs_own_flags(compilers):
    assert 'loc("-":2:3)' in compilers.dump(2, PROGRAM, "mlir", "-mlir-print-debuginfo")
    assert '"toy.print"' in compilers.dump(2, PROGRAM, "mlir", "-mlir-print-op-generic")
    assert "IR Dump After Inliner" in compilers(4, PROGRAM, "-opt", "-mlir-print-ir-after-all").stderr
    assert "ConvertToyToAffine" in compilers(6, PROGRAM, "-emit=jit", "-mlir-timing").stderr


def test_line_tables_survive_inlining(compilers):
    source = "def echo(v) {\n print(v); }\n" + main("echo(1)")
    assert "DILocation(line: 2," in compilers.dump(6, source, "llvm", "-g")
    assert compilers.values(6, source, "-g") == [1]


@pytest.mark.parametrize("chapter", [*range(1, 8), *(pytest.param(each, marks=pytest.mark.slow) for each in (8, 9))])
def test_a_compiler_has_the_stages_that_the_catalog_declares(request, chapter):
    compilers = request.getfixturevalue("compilers" if chapter <= 7 else "later_compilers")
    usage = run(compilers.path(chapter), "--help").check().stdout
    stages = re.findall(r"(?m)^ +=(\S+)", re.search(r"--emit=<value>.*\n((?: +=.*\n)+)", usage)[1])
    assert sorted(stages) == sorted(load_catalog(ROOT / "toy").stages_in(chapter))


def test_line_tables_for_a_main_that_is_split(compilers):
    assert "call void @main.part0" in compilers.dump(6, "def main() {" + "print(1);" * 450 + "}", "llvm", "-g")
