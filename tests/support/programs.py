"""Random valid Toy programs, with what they print according to NumPy."""

import math
from dataclasses import dataclass, field

import numpy as np
from hypothesis import strategies as st

SHAPES = st.lists(st.integers(1, 4), max_size=4).map(tuple)
ELEMENTS = (0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 0.1, 1.7)
STRUCTS = "struct Pair { var left; var right; }\nstruct Nest { Pair inner; var extra; }\n"


def printed(tensor):
    if tensor.ndim <= 1:
        return "".join(f"{element:f} " for element in tensor.flat)
    return "".join(printed(row) + "\n" for row in tensor)


def spell(tensor):
    return f"{tensor:g}" if tensor.ndim == 0 else "[" + ", ".join(map(spell, tensor)) + "]"


@dataclass
class Term:
    """Source text, and a function from the variables and the output so far to its value."""

    text: str
    evaluate: object


@dataclass
class Program:
    draw: object
    with_structs: bool
    definitions: list = field(default_factory=list)
    helpers: list = field(default_factory=list)
    """Each takes two tensors of one shape, and returns that shape."""

    def pick(self, choices):
        return self.draw(st.sampled_from(list(choices)))

    def literal(self, shape):
        # One seed, not one draw for each element, keeps large tensors cheap for Hypothesis.
        tensor = np.random.default_rng(self.draw(st.integers(0, 999))).choice(ELEMENTS, shape)
        return Term(spell(tensor), lambda *_: tensor)

    def term(self, leaf, flipped, depth):
        """Return a term of the shape that `leaf(flipped)` gives."""
        kind = self.pick(["leaf", "+", "*", "transpose"] + ["call"] * bool(self.helpers)) if depth else "leaf"
        if kind == "leaf":
            return leaf(flipped)
        if kind == "transpose":
            inner = self.term(leaf, not flipped, depth - 1)
            return Term(f"transpose({inner.text})", lambda *state: inner.evaluate(*state).T)
        a, b = self.term(leaf, flipped, depth - 1), self.term(leaf, flipped, depth - 1)
        if kind == "call":
            name, body = self.pick(self.helpers)
            text = f"{name}({a.text}, {b.text})"
            return Term(text, lambda names, out: body(a.evaluate(names, out), b.evaluate(names, out), out))
        operation = np.add if kind == "+" else np.multiply
        return Term(f"({a.text} {kind} {b.text})", lambda *state: operation(a.evaluate(*state), b.evaluate(*state)))

    def add_helper(self):
        def parameter(flipped):
            name = self.pick("xy")
            if flipped:
                return Term(f"transpose({name})", lambda names, _: names[name].T)
            return Term(name, lambda names, _: names[name])

        name = f"helper{len(self.helpers)}"
        shown = [self.term(parameter, self.draw(st.booleans()), 1) for _ in range(self.draw(st.integers(0, 1)))]
        result = self.term(parameter, False, 2)

        def body(x, y, out):
            for term in shown:
                out.append(printed(term.evaluate({"x": x, "y": y}, out)))
            return result.evaluate({"x": x, "y": y}, out)

        prints = "".join(f"print({term.text}); " for term in shown)
        self.definitions.append(f"def {name}(x, y) {{ {prints}return {result.text}; }}\n")
        self.helpers.append((name, body))

    def main(self, statements):
        names, out, lines = {}, [], []

        def leaf_of(shape):
            def leaf(flipped):
                wanted = shape[::-1] if flipped else shape
                fitting = [name for name, tensor in names.items() if tensor.shape == wanted]
                if not fitting or self.draw(st.integers(0, 4)) == 0:
                    return self.literal(wanted)
                name = self.pick(fitting)
                return Term(name, lambda *_: names[name])

            return leaf

        for index in range(statements):
            shape = self.draw(
                st.sampled_from([tensor.shape for tensor in names.values()]) | SHAPES if names else SHAPES
            )
            kind = self.pick(["var", "reshape", "print", "show"] + ["struct"] * self.with_structs)
            if kind == "struct":
                lines.append(self.struct(f"s{index}", shape, names))
                continue
            term = self.term(leaf_of(shape), False, 2)
            value = term.evaluate(names, out)
            if kind in ("print", "show"):
                lines.append(f"{kind}({term.text});")
                out.append(printed(value))
                continue
            declared = ""
            if kind == "reshape":
                value = self.reshaped(value)
                declared = f"<{', '.join(map(str, value.shape))}>"
            lines.append(f"var v{index}{declared} = {term.text};")
            names[f"v{index}"] = value
        for name in self.draw(st.lists(st.sampled_from(list(names)), min_size=1, max_size=3)) if names else ():
            lines.append(f"print({name});")
            out.append(printed(names[name]))
        self.definitions.append("def main() {\n  " + "\n  ".join(lines) + "\n}\n")
        return out

    def reshaped(self, value):
        if value.size == 1:
            return np.full(self.draw(SHAPES.filter(bool)), value.item())
        shape = []
        for _ in range(self.draw(st.integers(0, 3))):
            rest = value.size // math.prod(shape)
            shape.append(self.pick(size for size in range(1, rest + 1) if rest % size == 0))
        return value.reshape([*shape, -1])

    def struct(self, name, shape, names):
        left, right, extra = self.literal(shape), self.literal(self.draw(SHAPES)), self.literal(shape)
        names[f"{name}.inner.left"] = left.evaluate()
        names[f"inner_of({name}).right"] = right.evaluate()
        names[f"combine({name})"] = left.evaluate() * extra.evaluate()
        return f"Nest {name} = {{{{{left.text}, {right.text}}}, {extra.text}}};"


@st.composite
def programs(draw, with_structs, statements=(1, 8)):
    """Return source text, and its expected output."""
    program = Program(draw, with_structs, ["def show(x) { print(x); }\n"])
    if with_structs:
        program.definitions.append("def inner_of(Nest n) { return n.inner; }\n")
        program.definitions.append("def combine(Nest n) { return inner_of(n).left * n.extra; }\n")
    for _ in range(draw(st.integers(0, 3))):
        program.add_helper()
    with np.errstate(all="ignore"):
        output = "".join(program.main(draw(st.integers(*statements))))
    return STRUCTS * with_structs + "".join(draw(st.permutations(program.definitions))), output
