"""The C header for a library's exported functions."""

import re
from string import ascii_lowercase

FIRST_LINE = "/* Written by toyforge compile, which replaces it each time. */\n"

_PREAMBLE = """
/* Arrays are row-major, and the result may overlap the others. A function returns 0,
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
_FUNCTION = re.compile(r"(?s)toy\.func @(\w+)\((.*?)\).*?toy\.return(.*?)\n")


def exported_names(ir: str) -> list[str]:
    return [name for name, _, _ in _FUNCTION.findall(ir)]


def header_for(ir: str) -> str:
    """`ir` is Toy IR with its shapes inferred, in which only the exported functions are left."""
    functions = _FUNCTION.findall(ir)
    return FIRST_LINE + _PREAMBLE + "".join(_declaration(*function) for function in functions) + _ENDING


def _declaration(name: str, parameters: str, returned: str) -> str:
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
