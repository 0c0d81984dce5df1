"""`test` with a path in toy/test."""

import sys
from pathlib import Path

from support.harness import ROOT, run, toyforge

SUITE = ROOT / "toy/test"


def test_one_test_by_its_path(compilers, tmp_path):
    test = SUITE / "Dialect/ops.mlir"
    report = toyforge("test", "--path", test, "--junit", tmp_path / "report.xml").check().stdout
    assert report.endswith("1 passed, 0 failed\n")
    assert 'name="ops.mlir"' in (tmp_path / "report.xml").read_text()
    assert "Passed: 1" in run(Path(sys.executable).with_name("lit"), test).check().stdout


def test_a_wrong_path(compilers):
    toyforge("test", "--path", SUITE / "missing.mlir").refused(2, "there is no test")
    toyforge("test", "--path", SUITE, "--path", "tests/base").refused(2, "is not in toy/test")
