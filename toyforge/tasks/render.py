"""Tables and diffs, on stdout."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from toyforge.base import console

if TYPE_CHECKING:
    from rich.text import Text

_DIFF_STYLES = {"+++": "bold", "---": "bold", "+": "green", "-": "red", "~": "blue", "@@": "cyan"}


def styled(text: str, style: str) -> "Text":
    from rich.text import Text

    return Text(text, style)


def print_table(headings: Sequence[str], rows: Iterable[Sequence["str | Text"]]) -> None:
    from rich.table import Table

    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading in headings:
        table.add_column(heading, overflow="fold")
    for row in rows:
        table.add_row(*row)
    console.rich_console(sys.stdout).print(table)


def print_diff(text: str) -> None:
    if not console.is_styled(sys.stdout):
        print(text)
        return
    for line in text.splitlines():
        style = next((style for start, style in _DIFF_STYLES.items() if line.startswith(start)), None)
        console.rich_console(sys.stdout).print(line, style=style, soft_wrap=True)


def print_json(data: object) -> None:
    import msgspec

    print(msgspec.json.format(msgspec.json.encode(data)).decode())
