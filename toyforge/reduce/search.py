"""Tries smaller and smaller candidates, side by side, until no edit leaves the failure in place."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Protocol, TypeVar

from toyforge.reduce.passes import Passes

T = TypeVar("T")


@dataclass(frozen=True)
class Candidate:
    text: str
    passes: Passes


class Edit(Protocol):
    def places(self, text: str) -> int: ...

    def apply(self, text: str, chosen: slice) -> str: ...


class Form(Protocol):
    """The module `ir_edits` or `text_edits`."""

    def edits_for(self, text: str, /) -> Iterator[Edit]: ...

    def size_of(self, text: str, /) -> tuple[int, ...]: ...


@dataclass
class Search:
    best: Candidate
    form: Form
    is_interesting: Callable[[Candidate], bool]
    jobs: int
    on_progress: Callable[[Candidate, int], None]
    """Gets the best so far, and the number of tries."""
    tries: int = 0

    def __post_init__(self) -> None:
        self._seen: set[int] = set()

    def shrink_text(self) -> None:
        earlier = None
        while self.best != earlier:
            earlier = self.best
            for edit in self.form.edits_for(self.best.text):
                self._exhaust(edit)

    def shrink_passes(self) -> None:
        while self._take_first((None, Candidate(self.best.text, each)) for each in self.best.passes.smaller()):
            pass

    def try_all(self, candidates: Iterable[Candidate]) -> bool:
        return bool(self._take_first((None, each) for each in candidates))

    def _exhaust(self, edit: Edit) -> None:
        """Act in all places at once, then in each half, and so on down to single ones."""
        places = edit.places(self.best.text)
        size, start = places, 0
        while size:
            if taken := self._take_first(self._edited(edit, range(start, places, size), size)):
                places, start = edit.places(self.best.text), taken[0]
            else:
                size, start = min(size, places) // 2, 0

    def _edited(self, edit: Edit, starts: range, size: int) -> Iterator[tuple[int, Candidate]]:
        best, limit = self.best, self.form.size_of(self.best.text)
        for start in starts:
            if self.form.size_of(text := edit.apply(best.text, slice(start, start + size))) < limit:
                yield start, Candidate(text, best.passes)

    def _take_first(self, labelled: Iterable[tuple[T, Candidate]]) -> tuple[T] | None:
        """Return the label of the first that is interesting. The result does not depend on the number of jobs."""
        fresh = (pair for pair in labelled if hash(pair[1]) not in self._seen)
        pool = ThreadPoolExecutor(self.jobs)
        try:
            while batch := list(islice(fresh, self.jobs)):
                verdicts = list(pool.map(self.is_interesting, (candidate for _, candidate in batch)))
                self.tries += len(batch)
                self._seen.update(hash(pair[1]) for pair, verdict in zip(batch, verdicts, strict=True) if not verdict)
                taken = batch[verdicts.index(True)] if any(verdicts) else None
                self.best = taken[1] if taken else self.best
                self.on_progress(self.best, self.tries)
                if taken:
                    return (taken[0],)
        finally:
            # After Ctrl-C, a candidate that hangs must not hold up the result.
            pool.shutdown(wait=False, cancel_futures=True)
        return None
