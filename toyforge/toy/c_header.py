"""The C header for a library's exported functions."""

import re
from string import ascii_lowercase

from toyforge.base.errors import UsageError

FIRST_LINE = "/* Written by toyforge compile, which replaces it each time. */\n"

_PREAMBLE = """
/* Arrays are row-major, and the result overlaps no other. A function returns 0,
   or 1 if there was too little memory, and then has written nothing. */

#pragma once

#ifdef __cplusplus
extern "C" {
#endif
"""
_ENDING = """
#ifdef __cplusplus
}
#endif
"""
_KEYWORDS = frozenset(
    """
    auto bool break case char const continue default do double else enum extern false float for goto if inline int long
    register restrict return short signed sizeof static struct switch true typedef union unsigned void volatile while
    """.split()  # noqa: SIM905
)


def header_for(ir: str) -> str:
    """`ir` is Toy IR with its shapes inferred, in which only the exported functions are left."""
    functions = re.findall(r"(?s)toy\.func @(\w+)\((.*?)\).*?toy\.return(.*?)\n", ir)
    return FIRST_LINE + _PREAMBLE + "".join(_declaration(*function) for function in functions) + _ENDING


def _declaration(name: str, parameters: str, returned: str) -> str:
    if name in _KEYWORDS:
        raise UsageError(f"cannot export `{name}`, which is a keyword of C", "Give the function another name.")
    shapes = {_parameter_name(index): shape for index, shape in enumerate(_shapes(parameters))}
    words = [f"const double *{each}" for each in shapes]
    for shape in _shapes(returned):
        shapes["result"] = shape
        words.append("double *result")
    comment = "/* " + ", ".join(f"{each}: {shape}" for each, shape in shapes.items()) + " */\n" if shapes else ""
    return f"\n{comment}int {name}({', '.join(words) or 'void'});\n"


def _shapes(text: str) -> list[str]:
    return [shape.removesuffix("x") or "scalar" for shape in re.findall(r"tensor<([\dx]*)f64>", text)]


def _parameter_name(index: int) -> str:
    return ascii_lowercase[index] if index < len(ascii_lowercase) else f"a{index}"
