"""Turns a compiler's output into an expectation, and compares output with one."""

import functools
import io
import re

from toyforge.toy.examples.cases import VALUES_STAGE

# At LLVM's level nearly every line depends on the version and the processor. These landmarks do not.
_LANDMARKS = {
    "mlir-llvm": re.compile(r"llvm\.func @main|llvm\.call @(?:malloc|printf|free)|llvm\.f(?:add|sub|mul|div)"),
    "llvm": re.compile(r"@main\(\)|= f(?:add|sub|mul|div)|call .*?(@printf)|double -?\d\.\d+e[-+]\d+(?=\))"),
}


def expectation_from(stage: str, output: str) -> str:
    if stage == VALUES_STAGE:
        return output
    if landmarks := _LANDMARKS.get(stage):
        return "".join(f"CHECK: {found[found.lastindex or 0]}\n" for found in landmarks.finditer(output))
    # Without places in the source, a new comment in an example breaks nothing.
    lines = [re.sub(r" @.*:\d+:\d+$", "", line).rstrip() for line in output.splitlines()]
    checks = []
    for before, line in zip(["", *lines], lines, strict=False):
        if line:
            directive = "CHECK" + "-NEXT" * bool(before) + "{LITERAL}" * ("[[" in line or "{{" in line)
            checks.append(f"{directive + ':':20} {line}\n")
    return "".join(checks)


@functools.cache
def mismatch(stage: str, expectation: str, name: str, output: str) -> str:
    """Return why `output` does not meet the expectation in the file `name`, or an empty string.

    Patterns go through the `filecheck` package, which knows only a part of FileCheck's language.
    """
    if stage == VALUES_STAGE:
        return "" if _as_editors_save(expectation) == _as_editors_save(output) else f"{name}: the values differ"

    from filecheck.finput import FInput
    from filecheck.matcher import Matcher
    from filecheck.options import Options
    from filecheck.parser import Parser, pattern_for_opts

    options = Options(match_filename=name, input_file="output")
    checks = Parser(options, io.StringIO(expectation), *pattern_for_opts(options))
    matcher = Matcher(options, FInput("output", output), checks)
    matcher.stderr = complaints = io.StringIO()
    try:
        status = matcher.run()
    except Exception as error:  # It raises many kinds, for patterns that it does not know.
        return f"{name}: filecheck cannot apply these patterns: {error}"
    return (re.sub(r"\x1b\[[\d;]*m", "", complaints.getvalue()).strip() or f"{name}: no match") if status else ""


def _as_editors_save(values: str) -> list[str]:
    """Every line of values ends in a space, which many editors remove, and the last may lack its newline."""
    return [line.rstrip() for line in values.rstrip().splitlines()]
