"""Changes one pattern so that it matches a line, and keeps as much of it as still fits."""

import re
from collections.abc import Sequence

from toyforge.check_lines.directives import Directive
from toyforge.check_lines.patterns import Bindings, Match, Output, atoms_of, definitions_in, is_block
from toyforge.check_lines.writing import Namer, escaped

_ENDS_BETWEEN_WORDS = r"{}(?:(?<!\w)|(?!\w))"
_STARTS_BETWEEN_WORDS = r"(?:(?<![\w%])|(?!\w)){}"


def rewritten(
    output: Output,
    directive: Directive,
    following: Directive | None,
    span: tuple[int, int],
    bindings: Bindings,
    namer: Namer,
    is_whole: bool,
) -> str:
    """Return a pattern for that part of a line. Unless `is_whole`, only the middle of the old one is replaced."""
    atoms = [] if is_whole or directive.is_literal else atoms_of(directive.pattern)
    (start, stop), first, last = span, 0, len(atoms)

    def find(part: Sequence[str], edges: str) -> Match | None:
        return output.find("".join(part), False, bindings, start, stop, edges) if "".join(part).strip() else None

    # A block at the edge of a part would take up what has changed.
    for size in (size for size in range(len(atoms) - 1, 0, -1) if not is_block(atoms[size - 1])):
        if head := find(atoms[:size], _ENDS_BETWEEN_WORDS):
            first, start, bindings = size, head.end, {**bindings, **head.defined}
            break
    for index in (index for index in range(first + 1, len(atoms)) if not is_block(atoms[index])):
        if tail := find(atoms[index:], _STARTS_BETWEEN_WORDS):
            last, stop = index, tail.start
            break
    if last == len(atoms) and following and following.kind == "SAME":
        same = output.find(following.pattern, following.is_literal, bindings, start + 1, stop)
        stop = same.start if same else stop

    line_start = output.text.rfind("\n", 0, start) + 1
    line, start, stop = output.text[line_start : output.line_end(start)], start - line_start, stop - line_start
    if directive.kind == "LABEL":
        # A label may have no variables, and the checks after it may need the rest of its line.
        up_to_the_name = r"[^%]*?@[^ (]+|[^%]*" if last == len(atoms) else "[^%]*"
        middle = escaped(re.findall(up_to_the_name, line[start:stop])[0])
    else:
        lost = definitions_in("".join(atoms[first:last]) if atoms else directive.pattern)
        middle = namer.pattern_for(line, start, stop, lost)
    return "".join([*atoms[:first], middle, *atoms[last:]]).strip()
