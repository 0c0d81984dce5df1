"""The reading of dumps that the default toolchain's own tools do not write."""

from toyforge.explore.pass_dumps import read_pass_dumps


def dumps(*headers):
    return "".join(
        f"// -----// IR Dump {header} ('builtin.module' operation) //----- //\nmodule {{\n}}\n\n" for header in headers
    )


def test_the_headers_of_later_releases_and_of_gcc():
    written = dumps(
        "Before Canonicalizer: canonicalize{ max-iterations=10 top-down=true}",
        "After Canonicalizer: canonicalize{ max-iterations=10 top-down=true}",
        "Before {anonymous}::Mine: unknown<{anonymous}::Mine>",
        "After {anonymous}::Mine Failed: unknown<{anonymous}::Mine>",
    )
    assert [(run.name, run.has_failed) for run in read_pass_dumps(written).runs] == [
        ("canonicalize", False),
        ("Mine", True),
    ]


def test_a_dump_after_a_pass_counts_without_one_from_before():
    runs = read_pass_dumps(dumps("After CSE (cse)", "After SymbolDCE (symbol-dce)")).runs
    assert [(run.name, run.after) for run in runs] == [("cse", "module {\n}\n"), ("symbol-dce", "module {\n}\n")]


def test_a_pass_that_never_ended_has_crashed_and_is_known_by_its_class():
    written = dumps("Before CSE (cse)", "After CSE (cse)", "Before (anonymous namespace)::Stamp ()") + "Stack dump:\n"
    runs = read_pass_dumps(written).runs
    assert [(run.name, run.has_failed, run.said) for run in runs] == [
        ("cse", False, ""),
        ("Stamp", True, "Stack dump:\n"),
    ]
