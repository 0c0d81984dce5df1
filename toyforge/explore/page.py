"""Writes a trace as one self-contained HTML page."""

from pathlib import Path

import jinja2
import msgspec

from toyforge.base.errors import UsageError
from toyforge.base.files import write_if_changed
from toyforge.explore.line_history import endings, places_in_diff
from toyforge.explore.trace import PassTrace

_SIGNATURE = b'<meta name="generator" content="toyforge explore">'


def require_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_file() and _SIGNATURE in path.read_bytes()[:400]):
        raise UsageError(f"{path} exists, and is not a page from `explore`", "Choose another --output.")


def write_page(path: Path, trace: PassTrace) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    with_messages = {message.step for message in trace.messages}
    errors_first = sorted(trace.messages, key=lambda message: message.severity != "error")
    shown = {index: step for index, step in enumerate(trace.steps) if not step.is_idle or index in with_messages}
    rows = {index: list(step.marked()) for index, step in shown.items()}
    history = {
        "places": {index: places_in_diff(step, [mark for mark, _ in rows[index]]) for index, step in shown.items()},
        "endings": endings(trace.steps),
    }
    page = templates.get_template("page.html").render(
        trace=trace,
        shown=shown.items(),
        rows=rows,
        history=msgspec.to_builtins(history),
        idle=[step.title for step in trace.steps if step.is_idle],
        messages=errors_first,
        severities={message.line: message.severity for message in reversed(errors_first)},
    )
    write_if_changed(path, page.encode(errors="replace"))
