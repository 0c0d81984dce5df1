"""The templates of CMake files, tests and docs."""

from pathlib import Path, PurePosixPath

import jinja2

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    undefined=jinja2.StrictUndefined,
    line_statement_prefix="%%",
    keep_trailing_newline=True,
    # CMake has its own uses for braces.
    variable_start_string="<<",
    variable_end_string=">>",
)
_TEMPLATES.filters["stem"] = lambda path: PurePosixPath(path).stem


def templates_in(folder: str) -> list[str]:
    names = (name.removesuffix(".jinja") for name in _TEMPLATES.list_templates())
    return [name for name in names if name.startswith(f"{folder}/")]


def render_template(name: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{name}.jinja").render(values)
