"""Sets keys in a YAML file that a person wrote, and keeps its comments, quotes and indentation."""

import io
import re
import sys

import ruamel.yaml
import yaml
from ruamel.yaml.error import YAMLError
from ruamel.yaml.util import load_yaml_guess_indent

# ruamel.yaml drops a `---` and the comments above it.
_HEAD = re.compile(r"(?:(?:---)?[ \t]*(?:#.*)?\n)*")
_COMMENT = re.compile(r"(?<!\S)#.*")
_NESTED_KEY = re.compile(r"(?m)^ +(?=[^\s#-])")


def with_entries(text: str, entries: str) -> str | None:
    """Return `text` with the top-level keys of `entries`, or None if that would change another value or lose a comment.

    ruamel.yaml reads YAML 1.2, and toyforge reads settings as 1.1, in which `no` is false. So the entries come as text,
    with the quotes that 1.1 needs, and the result is read back as 1.1.
    """
    text = text if text.endswith("\n") or not text else f"{text}\n"
    try:
        old, new = yaml.safe_load(text) or {}, yaml.safe_load(entries)
        result = text + entries if old.keys().isdisjoint(new) else _rewritten(text, entries)
        has_right_values = yaml.safe_load(result) == old | new
    except (YAMLError, yaml.YAMLError):
        return None
    has_all_comments = all(comment.rstrip() in result for comment in _COMMENT.findall(text))
    return result if has_right_values and has_all_comments else None


def _rewritten(text: str, entries: str) -> str:
    body = _HEAD.sub("", text, count=1)
    editor = ruamel.yaml.YAML()
    editor.preserve_quotes, editor.width = True, sys.maxsize
    document, item_indent, dash_indent = load_yaml_guess_indent(body, yaml=editor)
    if nested := _NESTED_KEY.search(body):
        editor.indent(mapping=len(nested[0]))
    if dash_indent is not None:
        editor.indent(sequence=item_indent, offset=dash_indent)
    document.update(editor.load(entries))
    output = io.StringIO()
    editor.dump(document, output)
    return text.removesuffix(body) + output.getvalue()
