"""Whether an object depends on the path of its clone. The message of a failed assertion does not count."""

import os
import re
from collections.abc import Iterable, Sequence

from toyforge.precompile.compiler import FOLDER_OPTIONS, MACRO_OPTIONS, Compile
from toyforge.precompile.preprocessed import Part

# Options that are known to put no path into the object. Debug information, sanitizers and coverage all do.
_WRITES_NO_PATH = re.compile(
    r"-(W|O|std|m|pedantic|pthread|pipe|w$|g0$|fno-|f(PI[CE]|pi[ce]|exceptions|rtti|common|visibility.*|\w+-sections"
    r"|(asynchronous-)?unwind-tables|strict-aliasing|omit-frame-pointer|stack-protector.*|diagnostics-.*"
    r"|color-diagnostics|fast-math|fp-contract=\w+|wrapv|sized-deallocation|(un)?signed-char)$)"
)
_STRING = rb'"(?:\\.|[^"\\\n])*"'
_DYING_MESSAGE = re.compile(
    rb"(?:__assert_fail ?\(|llvm_unreachable_internal\(|__glibcxx_assert_fail\()"
    rb"(?:\s|,|\d|__extension__|__PRETTY_FUNCTION__|__builtin_FILE ?\(\)|" + _STRING + rb")*+"
)
# The name of a function holds the path of each lambda among its template's arguments.
_ASKS_FOR_A_PLACE = (b"__builtin_FILE", b"__builtin_source_location", b"__builtin_FUNCSIG", b"__PRETTY_FUNCTION__")
# Every source of MLIR's reads this header, so the object must say whether it was given such a type.
_TYPE_NAME_HEADER = "llvm/Support/TypeName.h"
_TYPE_NAME_WITH_A_PLACE = re.compile(rb"DesiredTypeName = [^\0]*\((?:lambda|unnamed|anonymous)[ \w]* at ")


def options_write_a_path(call: Compile) -> bool:
    others = (name for name, _ in call.options if name not in FOLDER_OPTIONS + MACRO_OPTIONS)
    return not (call.is_clang and all(map(_WRITES_NO_PATH.match, others)))


def asks_for_a_place(parts: Iterable[Part]) -> bool:
    """Say whether this text can learn the path of the code that uses it."""
    texts = (part.text for part in parts if not part.file.endswith(_TYPE_NAME_HEADER))
    return any(_has_outside_of_dying_messages(text, _ASKS_FOR_A_PLACE) for text in texts)


def spells_a_path(own: Sequence[Part]) -> bool:
    """Say whether `__FILE__` was expanded in the project's own text, through whichever macro."""
    paths = {os.fsencode(part.file) for part in own}
    return _has_outside_of_dying_messages(b"".join(part.text for part in own), paths)


def names_a_type_by_its_place(object_file: bytes) -> bool:
    return bool(_TYPE_NAME_WITH_A_PLACE.search(object_file))


def _has_outside_of_dying_messages(text: bytes, wanted: Iterable[bytes]) -> bool:
    present = [each for each in wanted if each in text]
    rest = _DYING_MESSAGE.sub(b"", text) if present else b""
    return any(each in rest for each in present)
