"""Splits what a compiler wrote into its errors, warnings and remarks."""

import re
from dataclasses import dataclass

_SEVERITY = re.compile(r"(?:\S.*?: )??(error|warning|remark): ")


@dataclass(frozen=True)
class Message:
    severity: str
    """`error`, `warning` or `remark`, or `text` for what is no diagnostic."""
    text: str
    """With its quoted line and its notes."""
    line: int | None = None
    """The line of the user's file that it points at."""
    step: int | None = None
    """The index of the step in which it came."""


def read_messages(written: str, file: str, step: int | None) -> list[Message]:
    """`file` is the name by which the text knows the user's file."""
    messages = []
    for text in filter(None, map(str.strip, _split(written))):
        severity = _SEVERITY.match(text)
        place = re.search(rf"(?m)^{re.escape(file)}:([1-9]\d*):\d+: ", text)
        messages.append(Message(severity[1] if severity else "text", text, int(place[1]) if place else None, step))
    return messages


def _split(written: str) -> list[str]:
    pieces = [""]
    lines = written.split("\n")
    for line, following in zip(lines, [*lines[1:], ""], strict=True):
        # A line of the user's own, quoted above its caret, may hold any words.
        if _SEVERITY.match(line) and not re.fullmatch(r"\s*\^~*", following):
            pieces.append("")
        pieces[-1] += f"{line}\n"
    return pieces
