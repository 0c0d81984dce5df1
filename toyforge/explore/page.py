"""A pass trace as one HTML page that needs nothing else."""

from pathlib import Path

import jinja2
import msgspec

from toyforge.base.errors import UsageError
from toyforge.base.files import write_if_changed
from toyforge.explore.endings import endings
from toyforge.explore.places import places_in_diff
from toyforge.explore.trace import PassTrace

_SIGNATURE = b'<meta name="generator" content="toyforge explore">'


def require_replaceable(path: Path) -> None:
    if path.exists() and not (path.is_file() and _SIGNATURE in path.read_bytes()[:400]):
        raise UsageError(f"{path} exists, and is not a page from `explore`", "Choose another --output.")


def write_page(path: Path, journey: PassTrace) -> None:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    spoken_in = {message.step for message in journey.messages}
    errors_first = sorted(journey.messages, key=lambda message: message.severity != "error")
    shown = {index: step for index, step in enumerate(journey.steps) if not step.is_idle or index in spoken_in}
    rows = {index: list(step.marked()) for index, step in shown.items()}
    story = {
        "places": {index: places_in_diff(step, [mark for mark, _ in rows[index]]) for index, step in shown.items()},
        "endings": endings(journey.steps),
    }
    page = templates.get_template("page.html").render(
        trace=journey,
        shown=shown.items(),
        rows=rows,
        story=msgspec.to_builtins(story),
        idle=[step.title for step in journey.steps if step.is_idle],
        messages=errors_first,
        severities={message.line: message.severity for message in reversed(errors_first)},
    )
    write_if_changed(path, page.encode(errors="replace"))
