"""The ways to make IR smaller. They know no dialect: whether the result is still valid is for the tool to say.

Each yields, for one module, a function for each place where it could act. Any number of those may be called together.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

from toyforge.reduce import generic_ir
from toyforge.reduce.generic_ir import PLACEHOLDER, Block, Operation, Value, result_types
from toyforge.reduce.uses import Source, has_signature, mend_uses, update_signature

Action = Callable[[], object]

_GONE = '""'


@dataclass(frozen=True)
class IrEdit:
    actions: Callable[[Operation], Iterator[Action]]
    source: Source = Source.NEAREST

    def places(self, text: str) -> int:
        return sum(1 for _ in self.actions(generic_ir.parse(text).top))

    def apply(self, text: str, chosen: slice) -> str:
        module = generic_ir.parse(text)
        symbols = _symbols(module.top)
        for action in list(self.actions(module.top))[chosen]:
            action()
        _sweep(module.top, symbols)
        mend_uses(module.top, self.source)
        return generic_ir.write(module)


def size_of(text: str) -> tuple[int, ...]:
    """Each edit that is taken must lower this, so that the search ends."""
    operations = len(re.findall(r'(?m)^ *(?:%[^=]*= )?"', text))
    return operations - text.count(PLACEHOLDER), operations, text.count("^"), len(re.sub(r"\d+|\s", "", text))


def edits_for(text: str) -> Iterator[IrEdit]:
    """The coarse ones come first."""
    depths = range(max(len(indent) for indent in re.findall(r"(?m)^ *", text)) // 2)
    for depth in depths:
        yield IrEdit(partial(_removing, depth))
    for actions in (_joining_blocks, _cutting_branches, _merging_blocks, _unwrapping, _emptying_regions):
        yield IrEdit(actions)
    for source in (Source.ARGUMENT, Source.PLACEHOLDER):
        yield from (IrEdit(partial(_removing, depth), source) for depth in depths)
    yield IrEdit(_unwrapping, Source.ARGUMENT)
    for actions in (_dropping_returns, _dropping_arguments, _dropping_carried_values, _dropping_operands):
        yield IrEdit(actions)
    yield from (IrEdit(_dropping_results), IrEdit(_dropping_attributes))


def _removing(depth: int, top: Operation) -> Iterator[Action]:
    holders = [top]
    for _ in range(depth):
        holders = [each for holder in holders for block in holder.blocks for each in block.operations if each.regions]
    for holder in holders:
        for block in holder.blocks:
            yield from (partial(_remove, each) for each in _without_terminator(holder, block))


def _remove(operation: Operation) -> None:
    operation.name = _GONE
    for result in operation.results:
        result.stand_in = next((each for each in operation.operands if each.type == result.type), None)


def _without_terminator(holder: Operation, block: Block) -> list[Operation]:
    last = block.operations[-1:]
    ends = last and holder.name != '"builtin.module"' and not (last[0].results or last[0].regions)
    return block.operations[:-1] if ends else block.operations


def _sweep(top: Operation, symbols: set[str]) -> None:
    """Take out what was removed, the blocks that nothing leads to, and all that names a symbol which has gone."""
    for holder in top.walk():
        for region in holder.regions:
            reached, pending = set(region[:1]), region[:1]
            while pending:
                block = pending.pop()
                block.operations = [each for each in block.operations if each.name != _GONE]
                fresh = {target for each in block.operations[-1:] for target in each.successors} - reached
                reached |= fresh
                pending += fresh
            region[:] = [block for block in region if block in reached]
    if lost := symbols - _symbols(top):
        for operation in top.walk():
            if lost.intersection(re.findall(r'@"?([\w$.-]+)', " ".join(operation.properties + operation.attributes))):
                _remove(operation)
        _sweep(top, set())


def _symbols(top: Operation) -> set[str]:
    return {name.strip('"') for each in top.walk() if each.regions and (name := each.get("sym_name"))}


def _unwrapping(top: Operation) -> Iterator[Action]:
    """Put the body of a loop, a branch or a module in its place."""

    def unwrap(outer: Block, holder: Operation, inner: Block) -> None:
        if holder.name != _GONE and holder in outer.operations:
            body, index = _without_terminator(holder, inner), outer.operations.index(holder)
            _remove(holder)
            yielded = inner.operations[-1].operands if len(body) < len(inner.operations) else []
            _pair_up(holder.results, yielded)
            _pair_up(inner.arguments[::-1], holder.operands[::-1])
            outer.operations[index:index] = body

    for outer in (block for each in top.walk() for block in each.blocks):
        for holder in (each for each in outer.operations if not each.get("function_type")):
            yield from (partial(unwrap, outer, holder, region[0]) for region in holder.regions if len(region) == 1)


def _pair_up(values: list[Value], stand_ins: list[Value]) -> None:
    for value, other in zip(values, stand_ins, strict=False):
        value.stand_in = other if other.type == value.type else value.stand_in


def _emptying_regions(top: Operation) -> Iterator[Action]:
    return (region.clear for each in top.walk() if each is not top for region in each.regions if region)


def _regions_with_branches(top: Operation) -> Iterator[tuple[list[Block], Operation]]:
    """Yield each with an operation that leaves it, such as a return."""
    for region in (region for each in top.walk() for region in each.regions if len(region) > 1):
        exits = (last for block in region for last in block.operations[-1:] if not last.successors)
        if last := next(exits, None):
            yield region, last


def _leaving_like(model: Operation) -> Operation:
    operands = [Value(each.type) for each in model.operands]
    return Operation(model.name, operands, properties=model.properties, attributes=model.attributes)


def _joining_blocks(top: Operation) -> Iterator[Action]:
    def join(region: list[Block], last: Operation) -> None:
        region[0].operations = [*(each for block in region for each in block.operations[:-1]), last]

    return (partial(join, *each) for each in _regions_with_branches(top))


def _cutting_branches(top: Operation) -> Iterator[Action]:
    def cut(block: Block, last: Operation) -> None:
        block.operations[-1] = _leaving_like(last)

    for region, last in _regions_with_branches(top):
        yield from (partial(cut, block, last) for block in region if block.operations[-1].successors)


def _merging_blocks(top: Operation) -> Iterator[Action]:
    """Have a block go on with one of its successors."""

    def merge(block: Block, target: Block, last: Operation) -> None:
        if target is not block and target in block.operations[-1].successors:
            _pair_up(target.arguments, block.operations[-1].operands[-len(target.arguments) :])
            block.operations[-1:], target.operations = target.operations, [_leaving_like(last)]

    for region, last in _regions_with_branches(top):
        yield from (
            partial(merge, block, target, last) for block in region for target in block.operations[-1].successors
        )


def _dropping_returns(top: Operation) -> Iterator[Action]:
    def drop(function: Operation, index: int) -> None:
        results = list(map(Value, result_types(function.get("function_type") or "")))
        exits = (last for block in function.blocks for last in block.operations[-1:] if not last.successors)
        for values in (results, *(last.operands for last in exits)):
            del values[index : index + 1]
        update_signature(function, results)

    for function in filter(has_signature, top.walk()):
        indexes = reversed(range(len(result_types(function.get("function_type") or ""))))
        yield from (partial(drop, function, index) for index in indexes)


def _dropping_arguments(top: Operation) -> Iterator[Action]:
    def drop(function: Operation, argument: Value) -> None:
        index = function.blocks[0].arguments.index(argument)
        del function.blocks[0].arguments[index]
        update_signature(function)
        callee = "@" + (function.get("sym_name") or "").strip('"')
        for call in (each for each in callers if each.get("callee") == callee):
            del call.operands[index : index + 1]

    callers = [each for each in top.walk() if each.get("callee")]
    for function in filter(has_signature, top.walk()):
        yield from (partial(drop, function, each) for each in function.blocks[0].arguments)


def _dropping_carried_values(top: Operation) -> Iterator[Action]:
    """A loop has each result also as one of its last operands, arguments and yields. A branch only yields it."""

    def drop(holder: Operation, result: Value, is_loop: bool) -> None:
        if result in holder.results:
            from_end = len(holder.results) - holder.results.index(result)
            lists = [holder.results, *(last.operands for block in holder.blocks for last in block.operations[-1:])]
            for values in lists + ([holder.operands, *(block.arguments for block in holder.blocks)] if is_loop else []):
                del values[len(values) - from_end : len(values) - from_end + 1]

    for holder in (each for each in top.walk() if each.regions):
        is_loop = any(block.arguments for block in holder.blocks)
        yield from (partial(drop, holder, result, is_loop) for result in holder.results)


def _dropping_operands(top: Operation) -> Iterator[Action]:
    def drop(operation: Operation, index: int) -> None:
        del operation.operands[index]
        if sizes := list(map(int, re.findall(r" (\d+)", operation.get("operandSegmentSizes") or ""))):
            sizes[next((each for each in range(len(sizes)) if sum(sizes[: each + 1]) > index), 0)] -= 1
            operation.set("operandSegmentSizes", f"array<i32: {', '.join(map(str, sizes))}>")

    return (partial(drop, each, index) for each in top.walk() for index in reversed(range(len(each.operands))))


def _dropping_results(top: Operation) -> Iterator[Action]:
    used = {value for each in top.walk() for value in each.operands}
    return (partial(each.results.remove, value) for each in top.walk() for value in each.results if value not in used)


def _dropping_attributes(top: Operation) -> Iterator[Action]:
    for entries in (entries for each in top.walk() for entries in (each.attributes, each.properties)):
        optional = (entry for entry in entries if not entry.startswith(("function_type ", "operandSegmentSizes ")))
        yield from (partial(entries.remove, entry) for entry in optional)
