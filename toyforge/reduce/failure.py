"""Says how a tool has failed, in words that stay the same while its input shrinks."""

import re
import signal
from collections import Counter
from dataclasses import dataclass, field

from toyforge.process.command import Finished
from toyforge.project.crashes import is_crash

FAST_CRASHES = {"LLVM_DISABLE_SYMBOLIZATION": "1"}
"""To name the functions of a stack would take most of a candidate's time."""

_STATED_CAUSE = re.compile(
    r"(?m)SUMMARY: (\w+Sanitizer: .*)|(Assertion .* failed)|(LLVM ERROR: .*)|(.*\nUNREACHABLE .*)"
)
_ERROR = re.compile(r"\berror: (.*)")
_FRAME = re.compile(r"(?m)^ *#?\d+ +(?:(\S+) +)?0x[0-9a-f]*([0-9a-f]{3})\b(.*)")
_SYSTEM_LIBRARY = re.compile(r"lib(c|pthread|stdc\+\+)[.-]")
_VARYING = re.compile(r"%[\w#]+|@[\w$.-]+|0x[0-9a-f]+|(?<![\w:.])\d+\b")
_FRAMES_COMPARED = 3
_REPEATS_IN_AN_OVERFLOW = 20


@dataclass(frozen=True)
class Failure:
    kind: str
    """A signal's name, or `error`."""
    key: str
    cause: str = field(default="", compare=False)
    """In the tool's own words."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.cause}" if self.cause else self.kind


def failure_of(finished: Finished) -> Failure | None:
    """A run that hangs, or fails without a word, is none that could be told from another."""
    if finished.timed_out or not finished.status:
        return None
    stated = _STATED_CAUSE.search(finished.stderr)
    if is_crash(finished.status) or stated:
        kind = signal.Signals(finished.status - 128).name if is_crash(finished.status) else "error"
        cause = " ".join(next(filter(None, stated.groups())).split()) if stated else ""
        return Failure(kind, _VARYING.sub("_", cause) or _place(finished.stderr), cause)
    error = _ERROR.search(finished.stderr)
    return error and Failure("error", _VARYING.sub("_", error[1]), error[1])


def _place(stack: str) -> str:
    """An address ends in the same three digits in every run. The frames above the C library's handle the signal."""
    frames = [(module or rest, digits) for module, digits, rest in _FRAME.findall(stack)]
    first = next((index for index, (module, _) in enumerate(frames) if _SYSTEM_LIBRARY.search(module)), 0)
    own = [digits for module, digits in frames[first:] if not _SYSTEM_LIBRARY.search(module)]
    if repeated := sorted(digits for digits, count in Counter(own).items() if count >= _REPEATS_IN_AN_OVERFLOW):
        return f"at {repeated[0]}, in a recursion"
    return f"at {' '.join(own[:_FRAMES_COMPARED])}"
