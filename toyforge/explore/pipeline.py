"""The passes that the user names for an opt tool."""

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from toyforge.base.errors import UsageError

READING_FLAG = re.compile(r"--?(allow-unregistered-dialect|no-implicit-module|irdl-file=|load-dialect-plugin=)")
# Each would make the dumps incomplete, or those of several programs.
_CLASHING_FLAG = re.compile(r"--?(split-input-file|verify-diagnostics|emit-bytecode|mlir-print-ir-|o$|o=)")


@dataclass(frozen=True)
class Pipeline:
    text: str | None
    """As for --pass-pipeline, whose outer `builtin.module(...)` may be left out."""
    words: Sequence[str]
    """More flags for the tool. Without `text`, they name the passes."""

    def __post_init__(self) -> None:
        for word in self.words:
            if _CLASHING_FLAG.match(word):
                raise UsageError(f"explore reads the tool's dumps of one program, which {word} would upset")
            if self.text and re.match(r"--?(pass-pipeline|p)(=|$)", word):
                raise UsageError(f"--pipeline and {word} both name the passes", "Leave one out.")

    @property
    def flags(self) -> list[str]:
        if self.text is None:
            return list(self.words)
        text = " ".join(line.strip() for line in self.text.strip().splitlines())
        is_whole = re.match(r"(builtin\.module|any)\(", text) or "no-implicit-module" in " ".join(self.words)
        return [f"--pass-pipeline={text if is_whole else f'builtin.module({text})'}", *self.words]

    @property
    def reading_flags(self) -> list[str]:
        """The flags without which the file may not parse."""
        return list(self.words) if self.text else [word for word in self.words if READING_FLAG.match(word)]

    def refusal(self, tool: str, said: str, usage: str) -> UsageError:
        """Return the error for a tool that `said` this and ran no pass. `usage` is its --help."""
        remedy = "A pipeline reads `func.func(canonicalize{max-iterations=2}, cse), inline`." if self.text else ""
        if unknown := re.search(r"'(\S+)' does not refer to a registered pass", said):
            close = difflib.get_close_matches(unknown[1], re.findall(r"(?m)^ {6}--([\w-]+) ", usage), n=1, cutoff=0.8)
            remedy = f"Did you mean {close[0]}?" if close else f"`{tool} --help` lists its passes."
        details = said.replace("<unknown>:0: ", "")
        return UsageError(f"{tool} cannot run `{self.text or ' '.join(self.words)}`", remedy, details)
