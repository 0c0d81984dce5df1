"""Writes the FileCheck patterns that `test-examples --update` stores for a compiler's output."""

import re

from toyforge.check_lines.directives import Options
from toyforge.check_lines.mending import mended
from toyforge.check_lines.writing import sections_for
from toyforge.tutorial.examples.cases import VALUES_STAGE

_NUMBER = r"-?\d\.\d+e[-+]\d+"
# At LLVM's level most lines depend on the version and the processor. These landmarks do not: the numbers, the loops
# and their bounds, the arithmetic, and each access to memory or call. A group is written as a pattern for any text.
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
_UNORDERED_LANDMARKS = {
    "mlir-vector": r"vector\.(?:outerproduct|transpose|transfer_write)|arith\.\w+f\b|memref\.(?:de)?alloc\b|toy\.print"
}


def expectation_from(stage: str, output: str) -> str:
    """Return the text of a file of expected output that `output` meets."""
    if stage == VALUES_STAGE:
        return output
    if unordered := _UNORDERED_LANDMARKS.get(stage):
        return "".join(f"CHECK-DAG: {name}\n" for name in sorted(set(re.findall(unordered, output))))
    if landmarks := _LANDMARKS.get(stage):
        return "".join(f"CHECK: {_as_pattern(found)}\n" for found in re.finditer("|".join(landmarks), output))
    sections = sections_for(_without_places(output), "CHECK")
    return "".join(f"{check}\n" for section in sections for check in section.checks)


def mended_expectation(stage: str, expectation: str, output: str) -> str | None:
    """Return the expectation with the fewest edits, for a stage in which each line may be checked."""
    if stage in (VALUES_STAGE, *_LANDMARKS, *_UNORDERED_LANDMARKS):
        return None
    return mended(expectation, _without_places(output), Options())


def _without_places(output: str) -> str:
    """Without places in the source, a new comment in an example breaks nothing."""
    return re.sub(r"(?m) @.*:\d+:\d+$", "", output)


def _as_pattern(found: re.Match[str]) -> str:
    if not found.lastindex:
        return found[0]
    start, end = found.span(found.lastindex)
    return found.string[found.start() : start] + "{{.*}}" + found.string[end : found.end()]
