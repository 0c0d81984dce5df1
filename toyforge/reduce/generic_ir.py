"""IR in MLIR's generic form, as printed with a local scope: one operation on a line, and no aliases."""

import functools
import re
from collections import ChainMap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count

from toyforge.reduce.nesting import STRING, split_outside

PLACEHOLDER = '"builtin.unrealized_conversion_cast"'
"""Every context knows this operation, and it gives a value of any type."""

_HEAD = re.compile(rf"(?:(%[^=]*) = )?({STRING})\(([^)]*)\)(?:\[([^\]]*)\])?(.*)")
_LABEL = re.compile(r"(\^\w+)(?:\((.*)\))?:(?: *//.*)?")
_RESOURCES = "\n{-#"


class NotGeneric(Exception):
    pass


@dataclass(eq=False)
class Value:
    type: str
    stand_in: "Value | None" = None
    """What its users should take if its definition has gone."""


@dataclass(eq=False)
class Block:
    arguments: list[Value] = field(default_factory=list)
    operations: list["Operation"] = field(default_factory=list)


@dataclass(eq=False)
class Operation:
    name: str
    """With its quotes."""
    operands: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    successors: list[Block] = field(default_factory=list)
    regions: list[list[Block]] = field(default_factory=list)
    properties: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)

    @property
    def blocks(self) -> list[Block]:
        return [block for region in self.regions for block in region]

    def walk(self) -> Iterator["Operation"]:
        yield self
        for block in self.blocks:
            for operation in block.operations:
                yield from operation.walk()

    def get(self, name: str) -> str | None:
        """Return the text of a property or an attribute."""
        entries = (each for each in (*self.properties, *self.attributes) if each.startswith(f"{name} = "))
        return next((each.partition(" = ")[2] for each in entries), None)

    def set(self, name: str, value: str) -> None:
        for entries in (self.properties, self.attributes):
            entries[:] = [f"{name} = {value}" if each.startswith(f"{name} = ") else each for each in entries]


@dataclass
class Module:
    top: Operation
    resources: str


def parse(text: str) -> Module:
    body, mark, resources = text.partition(_RESOURCES)
    try:
        return Module(_Parser(body).top(), mark + resources)
    except (KeyError, StopIteration, ValueError) as error:
        raise NotGeneric from error


def write(module: Module) -> str:
    names: dict[Value | Block, int] = {}
    numbers = count()

    def name(item: Value | Block) -> str:
        if item not in names:
            names[item] = next(numbers)
        return f"%{names[item]}" if isinstance(item, Value) else f"^bb{names[item]}"

    def lines(operation: Operation, indent: str) -> Iterator[str]:
        text = f"{indent}{', '.join(map(name, operation.results))}{' = ' * bool(operation.results)}{operation.name}"
        text += f"({', '.join(map(name, operation.operands))})"
        text += f"[{', '.join(map(name, operation.successors))}]" if operation.successors else ""
        text += f" <{{{', '.join(operation.properties)}}}>" if operation.properties else ""
        for index, region in enumerate(operation.regions):
            yield f"{indent}}}, {{" if index else f"{text} ({{"
            for block in region:
                if block.arguments or block is not region[0] or not block.operations:
                    arguments = ", ".join(f"{name(each)}: {each.type}" for each in block.arguments)
                    yield f"{indent}{name(block)}{f'({arguments})' if arguments else ''}:"
                for inner in block.operations:
                    yield from lines(inner, indent + "  ")
        text = f"{indent}}})" if operation.regions else text
        text += f" {{{', '.join(operation.attributes)}}}" if operation.attributes else ""
        yield f"{text} : {function_type(operation.operands, operation.results)}"

    return "\n".join(lines(module.top, "")) + "\n" + module.resources


def function_type(inputs: Sequence[Value], outputs: Sequence[Value]) -> str:
    return f"({', '.join(each.type for each in inputs)}) -> ({', '.join(each.type for each in outputs)})"


@functools.lru_cache(maxsize=4096)
def result_types(function: str) -> list[str]:
    results = " ".join(split_outside(function, " ")[2:])
    return split_outside(results[1:-1], ",") if results.startswith("(") else [results]


@functools.lru_cache(maxsize=4096)
def _parts_of(tail: str) -> tuple[list[str], list[str], list[str]]:
    """Return the properties, the attributes and the result types in what follows an operation's operands."""
    words = split_outside(tail, " ")
    colon = words.index(":") if ":" in words else len(words)
    properties = [each for word in words[:colon] if word.startswith("<{") for each in split_outside(word[2:-2], ",")]
    attributes = [each for word in words[:colon] if word.startswith("{") for each in split_outside(word[1:-1], ",")]
    return properties, attributes, result_types(" ".join(words[colon + 1 :])) if words[colon:] else []


class _Parser:
    def __init__(self, text: str) -> None:
        self._lines = (stripped for line in text.split("\n") if (stripped := line.strip()))
        self._uses: list[tuple[Operation, list[str], ChainMap[str, Value]]] = []

    def top(self) -> Operation:
        """A value may be used above its definition, so uses are looked up last."""
        operation = self._operation(next(self._lines), ChainMap(), {})
        for user, names, scope in self._uses:
            user.operands = [scope[name if "#" in name else f"{name}#0"] for name in names]
        if next(self._lines, None):
            raise NotGeneric
        return operation

    def _operation(self, line: str, scope: ChainMap[str, Value], blocks: dict[str, Block]) -> Operation:
        if not (head := _HEAD.fullmatch(line)):
            raise NotGeneric
        results, name, operands, successors, tail = (each or "" for each in head.groups())
        operation = Operation(
            name, successors=[blocks.setdefault(each, Block()) for each in re.findall(r"\^\w+", successors)]
        )
        self._uses.append((operation, re.findall(r"%[^, ]+", operands), scope))
        if tail.endswith("({"):
            line = "}, {"
            while line == "}, {":
                line = self._region(operation, scope.new_child())
            tail = tail.removesuffix("({") + line.removeprefix("})")
        properties, attributes, types = _parts_of(tail)
        operation.properties, operation.attributes = list(properties), list(attributes)
        operation.results = list(map(Value, types))
        groups = re.findall(r"(%[^:, ]+)(?::(\d+))?", results)
        scope.update(
            zip(
                (f"{each}#{index}" for each, size in groups for index in range(int(size or 1))),
                operation.results,
                strict=True,
            )
        )
        return operation

    def _region(self, holder: Operation, scope: ChainMap[str, Value]) -> str:
        """Return the line that closes it."""
        region: list[Block] = []
        blocks: dict[str, Block] = {}
        holder.regions.append(region)
        while not (line := next(self._lines)).startswith("}"):
            if label := _LABEL.fullmatch(line):
                region.append(blocks.setdefault(label[1], Block()))
                for name, _, kind in (each.partition(": ") for each in split_outside(label[2] or "", ",")):
                    region[-1].arguments.append(scope.maps[0].setdefault(f"{name}#0", Value(kind)))
            else:
                region += [] if region else [Block()]
                region[-1].operations.append(self._operation(line, scope, blocks))
        return line
