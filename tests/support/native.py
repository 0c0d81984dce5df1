"""Makes and calls the executables and libraries of chapter 8."""

import ctypes

import numpy as np

from support.harness import require, run, toyforge

PRODUCT = "def f(a, b) { return a @ b; }\n"


def compile_text(folder, source, name, *options):
    """Run the task `compile`."""
    (folder / "my program.toy").write_text(source)
    return toyforge("compile", folder / "my program.toy", "--output", folder / name, *options)


def link(compilers, source, output, *flags):
    """Return the executable or library that `compile` would make, at a fraction of that task's cost."""
    code = output.with_suffix(".o")
    compilers(8, source, "-emit=obj", *flags, "-o", code).check()
    run(require("cc"), code, *(["-shared"] if output.suffix == ".so" else []), "-o", output).check()
    return output


def call(library, name, shape, *arrays):
    """Return the result of an exported function."""
    result = np.full(shape, np.nan)
    pointers = (ctypes.c_void_p(each.ctypes.data) for each in (*arrays, result))
    assert getattr(ctypes.CDLL(library), name)(*pointers) == 0
    return result
