"""Cuts what a test is judged by out of the text that a submitted program is given."""

import re
from collections.abc import Iterable

_PREFIX_OPTION = re.compile(r"-check-prefix(?:es)?[= ]+([\w,-]+)")
_DIRECTIVE = r"(?:-[A-Z]+(?:-\d+)?)?(?:\{[A-Z ,]+\})?:"
# Any comment of this shape may be a pattern, under a prefix that sed gives it or that another test names.
_COMMENT_WITH_A_KEYWORD = rf"^([ \t]*(?:#+|//+|;+)[ \t]*)[\w-]+{_DIRECTIVE}"
_LIT_AND_MLIR = r"RUN:|(?:RE)?DEFINE:|expected-(?:error|note|remark|warning)"


class Censor:
    def __init__(self, words: Iterable[str]) -> None:
        """Take the words of all of a test's commands."""
        named = (prefix for option in _PREFIX_OPTION.findall(" ".join(words)) for prefix in option.split(","))
        prefixes = "|".join(map(re.escape, filter(None, {"CHECK", *named})))
        starts = (_COMMENT_WITH_A_KEYWORD, rf"(?<![\w-])(?:{prefixes}){_DIRECTIVE}", _LIT_AND_MLIR)
        self._secret = re.compile(f"(?m)(?:{'|'.join(starts)}).*".encode())

    def cut(self, text: bytes) -> bytes:
        """Every line keeps its number."""
        return self._secret.sub(rb"\1", text)
