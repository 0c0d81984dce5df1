"""Random programs in the affine dialect, as a reader might lower a new operation, with their output by NumPy."""

import random
from dataclasses import dataclass

import numpy as np

from support.programs import printed


@dataclass(eq=False)
class Buffer:
    name: str
    value: np.ndarray

    @property
    def type(self):
        return "memref<" + "".join(f"{size}x" for size in self.value.shape) + "f64>"

    def load(self, result, indices):
        return f"%{result} = affine.load {self.name}[{indices}] : {self.type}"

    def store(self, value, indices):
        return f"affine.store %{value}, {self.name}[{indices}] : {self.type}"


def loops(body, **sizes):
    """Return a perfect nest, with the first keyword as its outermost loop."""
    headers = [f"affine.for %{name} = 0 to {size} {{" for name, size in sizes.items()]
    return "\n".join([*headers, *body, "}" * len(sizes)])


def add(result, left, right):
    return f"%{result} = arith.addf %{left}, %{right} : f64"


class Program:
    """Each step appends loops that read a matrix, and returns the matrix that they write."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.buffers, self.lines, self.output = [], [], ""

    def allocate(self, value):
        self.buffers.append(Buffer(f"%m{len(self.buffers)}", np.array(value, float)))
        return self.buffers[-1]

    def literal(self, rows, columns):
        result = self.allocate([[self.chance.randrange(4) for _ in range(columns)] for _ in range(rows)])
        self.lines += [result.store(f"n{value:g}", f"{i}, {j}") for (i, j), value in np.ndenumerate(result.value)]
        return result

    def matrix(self, rows, columns):
        fitting = [buffer for buffer in self.buffers if buffer.value.shape == (rows, columns)]
        return self.chance.choice(fitting) if fitting else self.literal(rows, columns)

    def show(self, a):
        self.lines.append(f"toy.print {a.name} : {a.type}")
        self.output += printed(a.value)
        return a

    def fill(self, value, body):
        """The body computes `%x`, the element at `%i, %j`."""
        result = self.allocate(value)
        rows, columns = result.value.shape
        self.lines.append(loops([*body, result.store("x", "%i, %j")], i=rows, j=columns))
        return result

    def gather(self, a, value, indices):
        return self.fill(value, [a.load("x", indices)])

    def transpose(self, a):
        return self.gather(a, a.value.T, "%j, %i")

    def reverse(self, a):
        return self.gather(a, a.value[::-1], f"{len(a.value) - 1} - %i, %j")

    def every_other_row(self, a):
        return self.gather(a, a.value[::2], "%i * 2, %j")

    def broadcast(self, a):
        return self.gather(a, np.tile(a.value[-1], (3, 1)), f"{len(a.value) - 1}, %j")

    def diagonal(self, a):
        return self.gather(a, np.tile(a.value.diagonal(), (2, 1)), "%j, %j")

    def reshape(self, a):
        rows, columns = a.value.shape
        width = self.chance.choice([1, rows, rows * columns])
        position = f"(%i * {width} + %j)"
        return self.gather(a, a.value.reshape(-1, width), f"{position} floordiv {columns}, {position} mod {columns}")

    def neighbours(self, a):
        if len(a.value) == 1:
            return a
        body = [a.load("a", "%i, %j"), a.load("b", "%i + 1, %j"), add("x", "a", "b")]
        return self.fill(a.value[:-1] + a.value[1:], body)

    def plus(self, a):
        b = self.matrix(*a.value.shape)
        return self.fill(a.value + b.value, [a.load("a", "%i, %j"), b.load("b", "%i, %j"), add("x", "a", "b")])

    def plus_corner(self, a):
        corner = f"corner{len(self.lines)}"
        self.lines.append(a.load(corner, "0, 0"))
        return self.fill(a.value + a.value[0, 0], [a.load("a", "%i, %j"), add("x", "a", corner)])

    def reduce(self, value, term, depth):
        """Sum the `%t` that `term` computes over `%k`, in one of the ways that people write it."""
        result = self.allocate(value)
        rows, columns = result.value.shape
        zero = result.store("n0", "%i, %j")
        step = [*term, result.load("s", "%i, %j"), add("x", "s", "t"), result.store("x", "%i, %j")]
        carried = [
            f"%sum = affine.for %k = 0 to {depth} iter_args(%s = %n0) -> f64 {{",
            *term,
            add("x", "s", "t"),
            "affine.yield %x : f64 }",
            result.store("sum", "%i, %j"),
        ]
        self.lines += self.chance.choice(
            [
                [loops([zero], i=rows, j=columns), loops(step, i=rows, j=columns, k=depth)],
                [loops([zero], i=rows, j=columns), loops(step, k=depth, i=rows, j=columns)],
                [loops([zero, loops(step, k=depth)], i=rows, j=columns)],
                [loops(carried, i=rows, j=columns)],
            ]
        )
        return result

    def product(self, a):
        depth = a.value.shape[1]
        b = self.matrix(depth, self.chance.randint(1, 4))
        term = [a.load("a", "%i, %k"), b.load("b", "%k, %j"), "%t = arith.mulf %a, %b : f64"]
        return self.reduce(a.value @ b.value, term, depth)

    def row_sums(self, a):
        return self.reduce(a.value.sum(1, keepdims=True), [a.load("t", "%i, %k")], a.value.shape[1])

    def column_sums(self, a):
        return self.reduce(a.value.sum(0, keepdims=True), [a.load("t", "%k, %j")], len(a.value))

    def total(self, a):
        result = self.allocate([[a.value.sum()]])
        step = [a.load("t", "%i, %j"), result.load("s", "0, 0"), add("x", "s", "t"), result.store("x", "0, 0")]
        self.lines += [result.store("n0", "0, 0"), loops(step, i=len(a.value), j=a.value.shape[1])]
        return result

    def update(self, a):
        b = self.matrix(*a.value.shape)
        body = [a.load("a", "%i, %j"), b.load("b", "%i, %j"), add("x", "a", "b"), a.store("x", "%i, %j")]
        self.lines.append(loops(body, i=len(a.value), j=a.value.shape[1]))
        a.value = a.value + b.value
        return a

    def scan(self, a):
        body = [a.load("a", "%i, %j"), a.load("b", "%i + 1, %j"), add("x", "a", "b"), a.store("x", "%i + 1, %j")]
        self.lines.append(loops(body, i=len(a.value) - 1, j=a.value.shape[1]))
        a.value = a.value.cumsum(0)
        return a

    def overwrite(self, a):
        self.lines.append(loops([a.store("n3", "%i, %j")], i=len(a.value), j=a.value.shape[1]))
        a.value = np.full_like(a.value, 3)
        return a

    def text(self):
        return "\n".join(
            [
                "func.func @main() {",
                *(f"%n{number} = arith.constant {number}.0 : f64" for number in range(4)),
                *(f"{buffer.name} = memref.alloc() : {buffer.type}" for buffer in self.buffers),
                *self.lines,
                *(f"memref.dealloc {buffer.name} : {buffer.type}" for buffer in self.buffers),
                "return }\n",
            ]
        )


LIKE_TOY = [Program.transpose, Program.reshape, Program.plus, Program.plus_corner, Program.show]
GATHERS = [Program.reverse, Program.every_other_row, Program.broadcast, Program.diagonal, Program.neighbours]
REDUCTIONS = [Program.product, Program.row_sums, Program.column_sums, Program.total]
UPDATES = [Program.update, Program.scan, Program.overwrite]


def loop_program(seed, steps):
    """Return IR made of some of `steps`, and its expected output."""
    program = Program(seed)
    chance = program.chance
    latest = program.literal(chance.randint(1, 5), chance.randint(1, 5))
    for _ in range(chance.randint(2, 7)):
        latest = chance.choice(steps)(program, latest if chance.random() < 0.7 else chance.choice(program.buffers))
    for buffer in [latest, *chance.sample(program.buffers, chance.randint(0, 1))]:
        program.show(buffer)
    return program.text(), program.output
