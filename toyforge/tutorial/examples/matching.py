"""Turns a compiler's output into an expectation, and compares output with one."""

import functools
import io
import re

from toyforge.tutorial.examples.cases import VALUES_STAGE

# At LLVM's level most lines depend on the version and the processor. These landmarks do not: the numbers, the loops
# and their bounds, the arithmetic, and each access to memory or call. A group is written as a pattern for any text.
_NUMBER = r"-?\d\.\d+e[-+]\d+"
_LANDMARKS = {
    "mlir-llvm": (
        r"llvm\.func @main\(\) -> i32",
        rf"llvm\.mlir\.constant\({_NUMBER} : f64\)",
        r"llvm\.call @(?:malloc|printf|free)",
        r"llvm\.(?:f(?:add|sub|mul|div)|load|store|cond_br|return)\b",
    ),
    "llvm": (
        r"i32 @main\(\)",
        r"= f(?:add|sub|mul|div) double|= load double|ret i32 0",
        rf"store double (?:{_NUMBER}|%)",
        r"icmp slt i64 (%\d+), \d+",
        rf"@printf\((ptr[^@\n]*)@format\.\w+(?:, double {_NUMBER})?",
        r"call (.*?)@(?:malloc|free|putchar)\(",
    ),
    "mlir-linalg": (
        r"linalg\.(?:fill|generic|matmul)",
        r"outs\((%\w+) : tensor<\w+>\)",
        r"arith\.\w+f\b",
        r"toy\.print (%\w+) : memref<\w+>",
    ),
    "mlir-gpu": (
        r"gpu\.(?:alloc|dealloc|memcpy)\b",
        r"@kernels::.*? threads in \(.*?\)",
        r"toy\.print (%\w+) : memref<\w+>",
        r"gpu\.func @\w+|arith\.\w+f\b|memref\.store",
    ),
    "ptx": (r"\.target \w+", r"\.entry \w+", r"\.maxntid \d+", r"(?:add|sub|mul)\.rn\.f64", r"st\.global"),
}
# How often these occur, and in what order, depends on the processor's vectors.
_PRESENT = {
    "mlir-vector": r"vector\.(?:outerproduct|transpose|transfer_write)|arith\.\w+f\b|memref\.(?:de)?alloc\b|toy\.print"
}


def expectation_from(stage: str, output: str) -> str:
    if stage == VALUES_STAGE:
        return output
    if stage in _PRESENT:
        return "".join(f"CHECK-DAG: {name}\n" for name in sorted(set(re.findall(_PRESENT[stage], output))))
    if landmarks := _LANDMARKS.get(stage):
        return "".join(f"CHECK: {_as_pattern(found)}\n" for found in re.finditer("|".join(landmarks), output))
    # Without places in the source, a new comment in an example breaks nothing.
    lines = [re.sub(r" @.*:\d+:\d+$", "", line).rstrip() for line in output.splitlines()]
    checks = []
    for before, line in zip(["", *lines], lines, strict=False):
        if line:
            directive = "CHECK" + "-NEXT" * bool(before) + "{LITERAL}" * ("[[" in line or "{{" in line)
            checks.append(f"{directive + ':':20} {line}\n")
    return "".join(checks)


def _as_pattern(found: re.Match[str]) -> str:
    if not found.lastindex:
        return found[0]
    start, end = found.span(found.lastindex)
    return found.string[found.start() : start] + "{{.*}}" + found.string[end : found.end()]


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
