"""Sanitizers, coverage, `test --update` and `reduce`, on the small dialect."""

import re
import shutil

import pytest
from support.harness import SMALL_PROJECT
from support.tiny_project import TinyProject

pytestmark = pytest.mark.slow

OVERFLOWS = "  volatile int most = 2147483647;\n  most = most + static_cast<int>(getStrokes());\n"


@pytest.fixture(scope="module")
def tally(tmp_path_factory, toolchain):
    return TinyProject(shutil.copytree(SMALL_PROJECT, tmp_path_factory.mktemp("debugging") / "tally"), {})


def test_update_mends_the_wrong_line_and_keeps_the_rest(tally):
    right = "// RUN: tally-opt %s | FileCheck %s\r\n// A note.\r\n// CHECK: tally.mark 2\r\ntally.mark 2\r\n"
    file = tally.root / "test/Dialect/updated.mlir"
    file.write_bytes(right.replace("CHECK: tally.mark 2", "CHECK: tally.mark 3").encode())
    try:
        tally("test", "--update", "--path", file).check()
        assert file.read_bytes() == right.encode()
        for unmendable in (
            right.replace("// A note.", "// CHECK-NOT: module"),
            right.replace("\ntally.mark 2", "\nbad"),
        ):
            file.write_bytes(unmendable.encode())
            tally("test", "--update", "--path", file).refused(1)
            assert file.read_bytes() == unmendable.encode()
    finally:
        file.unlink()


def test_reduce_keeps_only_the_operation_with_the_error(tally):
    tally.write({"large.mlir": "tally.mark 1\n" * 100 + "tally.mark 9\n" + "tally.mark 2\n" * 100})
    tally("reduce", "large.mlir", "--output", "small.mlir").check()
    # IR that fails its verifier has only the generic form.
    small = '// RUN: tally-opt %s\n\n"tally.mark"() <{strokes = 9 : i32}> : () -> ()\n'
    assert (tally.root / "small.mlir").read_text() == small
    tally("reduce", "large.mlir", "--output", "small.mlir").refused(2, "exists")


def test_coverage_lists_the_projects_own_files_alone(tally):
    assert "Tally.cpp" in tally("test", "--coverage").check().stdout
    files = re.findall(r"(?m)^SF:(.*)", (tally.root / "build/coverage/lcov.info").read_text())
    assert {name.rpartition("/")[2] for name in files} == {"Tally.cpp", "tally-opt.cpp"}
    assert (tally.root / "build/coverage/index.html").is_file()


def test_an_overflow_fails_a_test_under_the_sanitizers(tally):
    source = (tally.root / "lib/Tally.cpp").read_text()
    try:
        tally.write({"lib/Tally.cpp": source.replace("  if (getStrokes", OVERFLOWS + "  if (getStrokes")})
        result = tally("test", "--sanitize", "address,undefined").refused(1)
        assert re.search(r"Tally.cpp:14:\d+: runtime error: signed integer overflow", result.stdout + result.stderr)
    finally:
        tally.write({"lib/Tally.cpp": source})
