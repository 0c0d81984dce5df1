"""Random functions of two matrices with `@` in them, and their results according to NumPy."""

from dataclasses import dataclass

import numpy as np
from hypothesis import strategies as st

from support.programs import spell

# Around the sizes of the tiles, for every vector width.
_SIZES = st.sampled_from([1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 16, 17, 31, 32, 33, 40, 65, 70])


@dataclass
class Function:
    body: str
    a: np.ndarray
    b: np.ndarray
    result: np.ndarray

    @property
    def source(self):
        return f"def f(a, b) {{ return {self.body}; }}\ndef main() {{ print(f({spell(self.a)}, {spell(self.b)})); }}\n"

    @property
    def signature(self):
        return "f({})".format(",".join("x".join(map(str, each.shape)) for each in (self.a, self.b)))


@st.composite
def functions(draw):
    rows, inner, columns = draw(_SIZES), draw(_SIZES), draw(_SIZES)
    numbers = np.random.default_rng(draw(st.integers(0, 999)))
    a, b = (numbers.integers(0, 8, shape) / 8 for shape in ((rows, inner), (inner, columns)))
    terms = [("a", a), ("b", b), ("(a @ b)", a @ b)]
    for _ in range(draw(st.integers(0, 4))):
        text, value = terms[-1]
        others = [*terms, *((f"transpose({text})", value.T) for text, value in terms)]
        steps = [(f"transpose({text})", value.T)]
        for other, operand in others:
            if operand.shape == value.shape:
                steps += [(f"({text} + {other})", value + operand), (f"({other} * {text})", operand * value)]
            if len(operand) == value.shape[1]:
                steps.append((f"({text} @ {other})", value @ operand))
        terms.append(steps[draw(st.integers(0, len(steps) - 1))])
    return Function(terms[-1][0], a, b, terms[-1][1])
