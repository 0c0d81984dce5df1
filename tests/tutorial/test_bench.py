"""What `bench` runs and reports for Toy. No test here depends on the machine's speed."""

import re

import pytest
from support.harness import toyforge

from toyforge.development import bench_programs

ONCE = ("--runs", "1", "--seconds", "0")
# Stands for the build of LLVM's Toy. It logs each call, and its compiler takes at least a tenth of a second.
BASELINE = """#!/bin/sh
echo "build $3" >> "$0.log"
mkdir -p "$2/bin" "$2/src/toy/Ch7/mlir" "$2/src/toy/Ch7/include/toy"
printf '#!/bin/sh\\necho "run $*" >> "%s.log"; sleep 0.1\\n' "$0" > "$2/bin/toyc-ch7"
chmod +x "$2/bin/toyc-ch7"
"""


@pytest.fixture
def baseline(tmp_path):
    (tmp_path / "my baseline").write_text(BASELINE)
    (tmp_path / "my baseline").chmod(0o755)
    return tmp_path / "my baseline"


def calls_of(baseline):
    return [line.strip() for line in baseline.with_suffix(".log").read_text().splitlines()]


def rows_of(result):
    """Return each row's work, our seconds, the baseline's, and the ratio."""
    time = r"([\d.]+) s \(n=\d+\)(?:, [\d.]+ \w+)?"
    rows = re.findall(rf"(?m)^(\S.*?) +{time} +{time} +([\d.]+) *$", result.check().stdout)
    return [(work, *map(float, numbers)) for work, *numbers in rows]


@pytest.fixture
def seven_chapters(mini):
    """The miniature, with the chapters that `bench` builds and the files that it edits."""
    mini.edit("toy/chapters.yaml", "2: [ir]", "2: [], 3: [], 4: [], 5: [], 6: [], 7: [ir]")
    for name in ("lib/Transforms/ShapeInference.cpp", "include/toy/Dialect/Ops.td"):
        (mini / "toy" / name).parent.mkdir()
        (mini / "toy" / name).touch()
    mini.edit("toy/include/toy/Status.h", "11", "0")
    return mini


def test_programs_beside_a_baseline(compilers, baseline):
    rows = rows_of(toyforge("bench", "--only", "run", "--baseline", baseline, *ONCE))
    assert ["-opt" in work for work, *_ in rows] == [False, True, False, False, True]
    for _, ours, theirs, ratio in rows:
        assert theirs >= 0.1
        assert ratio == pytest.approx(theirs / ours, rel=0.1, abs=0.01)
    build, *runs = calls_of(baseline)
    assert build == "build toyc-ch7"
    assert [each.startswith("run -emit=jit -opt") for each in runs] == [False, True, False, False, True]


@pytest.mark.slow
def test_builds_beside_a_baseline_leave_the_checkout_alone(seven_chapters, baseline):
    driver = (seven_chapters / "toy/tools/toyc.cpp").read_text()
    rows = rows_of(seven_chapters("bench", "--only", "build", "--baseline", baseline, *ONCE))
    assert [work.split()[0] for work, *_ in rows] == ["cold", "cold", "no-op", *["edit"] * 6, "clean,"]
    assert calls_of(baseline) == ["build toyc-ch6", "build", *["build toyc-ch7"] * 3]
    assert (seven_chapters / "toy/tools/toyc.cpp").read_text() == driver
    assert not (seven_chapters / "build").exists()


@pytest.mark.slow
def test_scaling_gives_the_memory_too(seven_chapters):
    result = seven_chapters("bench", "--only", "scale", *ONCE)
    assert len(rows_of(result)) == 2 * len(bench_programs.SCALABLE)
    assert result.stdout.count(" MB") == 4 * len(bench_programs.SCALABLE)


@pytest.mark.parametrize("label", bench_programs.SCALABLE)
def test_the_programs_that_scale_are_valid_and_grow(compilers, label):
    make, _ = bench_programs.SCALABLE[label]
    assert compilers.values(7, make(3))
    assert len(make(300)) > 5 * len(make(30))


@pytest.mark.slow
def test_libraries_beside_numpy(later_compilers):
    rows = rows_of(toyforge("bench", "--only", "native", "--runs", "1"))
    assert [work.partition(",")[0] for work, *_ in rows] == ["product"] * 7 + ["chain"] * 2 + ["product"]


def test_wrong_calls(tmp_path):
    toyforge("bench", "--only", "biuld").refused(2, "Did you mean build?")
    toyforge("bench", "--baseline", tmp_path / "none").refused(2, "not a program")
