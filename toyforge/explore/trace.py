"""What each stage and pass made of a program, up to its output or its first error."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from toyforge.explore.diff import Mark, marked_lines
from toyforge.explore.listing import Line, Listing
from toyforge.explore.messages import Message

# The titles of the steps that hold no MLIR.
AST, LLVM_IR, OUTPUT = "AST", "LLVM IR", "Output"


@dataclass(frozen=True)
class Step:
    """A stage of the compiler, such as the AST, or one pass."""

    title: str
    listing: Listing
    before: Listing | None = None
    """For a pass: the IR that it was given."""
    symbols: tuple[str, ...] = ()
    """For a nested pass: the functions that it ran on."""
    inside: int | None = None
    """For a pass that another one ran: the index of that step, whose diff includes this one's."""
    has_failed: bool = False
    is_optimized: bool = False
    """For LLVM IR: whether LLVM's optimizer has run on it."""

    @cached_property
    def is_idle(self) -> bool:
        """Whether it is a pass that changed neither the IR nor its locations."""
        if self.before is None or self.has_failed:
            return False
        return [(line.text, line.location) for line in self.before] == [
            (line.text, line.location) for line in self.listing
        ]

    @property
    def scope(self) -> str:
        """In words: the functions that it ran on, or the one that it failed on."""
        if self.has_failed:
            return "".join(self.symbols[-1:])
        return ", ".join(self.symbols) if len(self.symbols) <= 3 else f"{len(self.symbols)} functions"

    def marked(self) -> Iterator[tuple[Mark, Line]]:
        """Yield the diff against `before`."""
        if self.before is None or self.is_idle:
            return ((" ", line) for line in self.listing)
        return marked_lines(self.before, self.listing)


@dataclass(frozen=True)
class PassTrace:
    name: str
    source: Listing
    steps: tuple[Step, ...]
    error: str
    """Empty if the program got all the way."""
    messages: tuple[Message, ...] = ()
    """All that the compiler said, the error included."""
    command: str = ""
    """The tool, and the flags that chose its passes."""

    @property
    def failed_step(self) -> Step | None:
        """If a pass failed inside another, this is the inner one."""
        return next((step for step in reversed(self.steps) if step.has_failed), None)
