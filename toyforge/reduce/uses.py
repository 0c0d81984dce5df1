"""After an edit, gives each operand whose definition has gone another value of its type."""

from enum import Enum, auto

from toyforge.reduce.generic_ir import PLACEHOLDER, Block, Operation, Value, function_type, result_types


class Source(Enum):
    NEAREST = auto()
    """What the removed operation was given, or else the last such value, or else an argument."""
    ARGUMENT = auto()
    """A new argument of the function, or else a placeholder."""
    PLACEHOLDER = auto()


def mend_uses(top: Operation, source: Source) -> None:
    alive = {
        value
        for each in top.walk()
        for value in (*each.results, *(a for block in each.blocks for a in block.arguments))
    }

    def visit(holder: Operation, visible: dict[str, Value], function: Operation | None) -> None:
        if holder.get("sym_name"):
            visible, function = {}, holder if has_signature(holder) else None
        for region in holder.regions:
            from_entry = visible
            for block in region:
                latest = mend(block, from_entry, function)
                from_entry = latest if block is region[0] else from_entry

    def mend(block: Block, visible: dict[str, Value], function: Operation | None) -> dict[str, Value]:
        latest, made = visible | {each.type: each for each in block.arguments}, dict[Value, Value]()
        operations, block.operations = block.operations, []
        for operation in operations:
            for index, value in enumerate(operation.operands):
                if value not in alive:
                    if value not in made:
                        near = _stand_in(value, alive) or latest.get(value.type) if source is Source.NEAREST else None
                        made[value] = near or _new_value(
                            value.type, block, None if source is Source.PLACEHOLDER else function
                        )
                        latest.setdefault(value.type, made[value])
                    operation.operands[index] = made[value]
            if operation.regions:
                visit(operation, latest, function)
            latest.update((each.type, each) for each in operation.results)
            block.operations.append(operation)
        return latest

    visit(top, {}, None)


def has_signature(operation: Operation) -> bool:
    """Say whether it is a function with a body, whose type is a builtin one."""
    return bool(operation.blocks) and (operation.get("function_type") or "").startswith("(")


def update_signature(function: Operation, results: list[Value] | None = None) -> None:
    kept = list(map(Value, result_types(function.get("function_type") or ""))) if results is None else results
    function.set("function_type", function_type(function.blocks[0].arguments, kept))
    # These have one entry for each argument or result.
    for entries in (function.properties, function.attributes):
        entries[:] = [each for each in entries if not each.startswith(("arg_attrs = ", "res_attrs = "))]


def _stand_in(value: Value, alive: set[Value]) -> Value | None:
    seen: set[Value] = set()
    while value.stand_in and value not in alive and value not in seen:
        seen.add(value)
        value = value.stand_in
    for each in seen:
        each.stand_in = value
    return value if value in alive else None


def _new_value(kind: str, block: Block, function: Operation | None) -> Value:
    value = Value(kind)
    if function:
        function.blocks[0].arguments.append(value)
        update_signature(function)
    else:
        block.operations.append(Operation(PLACEHOLDER, results=[value]))
    return value
