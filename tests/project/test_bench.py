"""What `bench` reports. No test here judges a time."""

import re

import pytest
from support.harness import toyforge


def test_programs_beside_a_baseline(compilers, tmp_path):
    baseline = tmp_path / "my baseline"
    baseline.write_text(f'#!/bin/sh\nmkdir -p "$2/bin" && ln -s "{compilers.path(7)}" "$2/bin/$3"\n')
    baseline.chmod(0o755)
    table = toyforge("bench", "--only", "run", "--baseline", baseline, "--runs", "1").check().stdout
    rows = re.findall(r"(?m)^-emit=jit .*? ([\d.]+) s \(n=7\) +([\d.]+) s \(n=7\) +([\d.]+) *$", table)
    assert len(rows) == 5
    for ours, theirs, ratio in rows:
        assert float(ratio) == pytest.approx(float(theirs) / float(ours), rel=0.1)


def test_libraries_beside_numpy(later_compilers):
    table = toyforge("bench", "--only", "native", "--runs", "1").check().stdout
    rows = re.findall(r"(?m)^(\w+), \d+x\d+, beside NumPy +[\d.]+ s \(n=7\) +[\d.]+ s \(n=7\) +[\d.]+ *$", table)
    assert rows == ["product"] * 7 + ["chain"] * 2


def test_wrong_calls(tmp_path):
    toyforge("bench", "--only", "biuld").refused(2, "Did you mean build?")
    toyforge("bench", "--baseline", tmp_path / "none").refused(2, "not a program")
