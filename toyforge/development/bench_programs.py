"""Toy programs of any size, for `bench`."""

from collections.abc import Callable, Iterable


def _main(statements: Iterable[str]) -> str:
    return "def main() {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"


def literal(rows: int) -> str:
    table = [[(row * 100 + column) % 97 + 0.5 for column in range(100)] for row in range(rows)]
    return _main([f"var table = {table}", "print(transpose(table * table))"])


def chain(length: int) -> str:
    steps = ("v{} + k", "v{} * k", "transpose(v{})")
    links = (f"var v{index + 1} = {steps[index % 3].format(index)}" for index in range(length))
    return _main(["var v0 = [[1, 2], [3, 4]]", "var k = [[1, 0.5], [1, 1]]", *links, f"print(v{length})"])


def reshapes(length: int) -> str:
    shapes = ("2, 3", "3, 2")
    links = (f"var v{index + 1}<{shapes[index % 2]}> = v{index}" for index in range(length))
    return _main(["var row = [1, 2, 3, 4, 5, 6]", "var v0 = row + row", *links, f"print(v{length})"])


def calls(depth: int) -> str:
    functions = (f"def f{index + 1}(x) {{ return f{index}(x) + x; }}\n" for index in range(depth))
    return "def f0(x) { return x; }\n" + "".join(functions) + _main([f"print(f{depth}([1, 2]))"])


def prints(count: int) -> str:
    return _main(f"print([[{index}, 2], [3, 4]])" for index in range(count))


SCALABLE: dict[str, tuple[Callable[[int], str], int]] = {
    "a literal of {} rows of 100": (literal, 1000),
    "a chain of {} operations": (chain, 300),
    "a chain of {} reshapes": (reshapes, 2000),
    "{} nested calls": (calls, 300),
    "{} prints": (prints, 100),
}
"""By label: the function that writes the program, and the size at which `bench --only scale` starts."""
