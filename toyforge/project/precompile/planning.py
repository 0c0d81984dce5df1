"""Decides which precompiled header pays. A set of headers is an integer, and its bit count is its weight."""

from collections.abc import Iterator, Sequence

# In parses of the same headers: what making one costs, and what it saves on each source that can use it. A source is
# compiled in this build, and quite likely once more.
_COST = 1.2
_SAVING = 1.5
_MOST_ROUNDS = 12
_LEAST_GROWTH = 1.5


def reaches_past_code(leading: int, whole: int) -> bool:
    """Say whether a source's base should hold headers from beyond its first declarations, given both weights.

    Those declarations must then be checked in their true order, which costs a parse of the leading headers.
    """
    return whole >= _LEAST_GROWTH * leading


def worth_making(mine: int, others: Sequence[int], existing: Sequence[int], least_gain: int, floor: int = 0) -> int:
    """Return the largest part of `mine` that is worth a header of its own, beside the existing ones, or else 0.

    Sets are taken by their gain. A small one that many sources share is then often followed by a large one for a few.
    `floor` is the weight of the standard library's headers, which come with any of LLVM's.
    """

    def weight(headers: int) -> int:
        return headers.bit_count() + floor if headers else 0

    sources = [mine, *others]
    covered = [max((weight(each) for each in existing if _fits(each, source)), default=0) for source in sources]
    candidates = {
        shared: [index for index, source in enumerate(sources) if _fits(shared, source)]
        for shared in _shared_parts(mine, others)
    }

    def gain(shared: int) -> float:
        held = weight(shared)
        return _SAVING * sum(max(held - covered[index], 0) for index in candidates[shared]) - _COST * held

    best = 0
    for _ in range(_MOST_ROUNDS):
        shared = max(candidates, key=gain)
        if gain(shared) < least_gain:
            break
        if weight(shared) > covered[0]:
            best = shared
        for index in candidates[shared]:
            covered[index] = max(covered[index], weight(shared))
    return best


def _shared_parts(mine: int, others: Sequence[int]) -> Iterator[int]:
    """Yield what `mine` has in common with ever more of the others, the most alike first."""
    yield (shared := mine)
    for other in sorted(others, key=lambda other: -(other & mine).bit_count()):
        yield (shared := shared & other)


def _fits(part: int, whole: int) -> bool:
    return part & whole == part
