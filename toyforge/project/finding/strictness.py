"""The flag that gets a project past a compiler or a C++ library that is stricter than its author's."""

import re

from toyforge.base.errors import BuildError

_WARNING = re.compile(r"\[-Werror,-W([\w+#-]+)\]")
_INTEGER_TYPE = re.compile(r"(?:unknown type name|undeclared identifier|no \w+ named) '(?:std::)?u?int\d+_t'")


def way_around(error: BuildError) -> str:
    """Return a sentence with the flag, or nothing if the error is of another kind."""
    messages = "\n".join(each.message for each in error.first_errors)
    if _WARNING.search(messages):
        # Unlike plain -Wno-error, these hold against the project's own -Werror, which comes later.
        names = sorted(set(_WARNING.findall(f"{messages}\n{error.details}")))
        cause, flags = "This compiler warns of more than the project expects", [f"-Wno-error={name}" for name in names]
    elif _INTEGER_TYPE.search(messages):
        cause, flags = "The project relies on other headers to include <cstdint>", ["-include", "cstdint"]
    else:
        return ""
    return f"{cause}. To build it as it is, run this again with -DCMAKE_CXX_FLAGS='{' '.join(flags)}'."
