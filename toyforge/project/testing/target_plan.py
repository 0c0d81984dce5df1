"""Finds the custom targets that run tests, their order, and what must be built before they can run."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from graphlib import TopologicalSorter

from toyforge.base.errors import UsageError, suggest
from toyforge.project.ninja_graph import Edge, read_edges
from toyforge.project.shell import Call
from toyforge.project.targets import Target
from toyforge.project.testing.command_kinds import CommandReader, Kind, Part
from toyforge.project.testing.lit import Mode

# Nothing else tells a script that tests from one that regenerates or publishes.
_SAYS_IT_CHECKS = re.compile(r"(?i)check([-_].*)?|.*[-_]check")
_SAYS_IT_TESTS = re.compile(r"(?i)tests?([-_].*)?|run[-_](.*[-_])?tests?")
# Where a formatter is not installed, projects leave a target that only fails.
_STANDS_IN_FOR_A_TOOL = re.compile(r"(?i)(check[-_])?(clang[-_])?(format|tidy|lint)([-_]check)?")
_MAY_BUILD = re.compile(r"--build|ninja")
_REPEATING_OTHERS: dict[str, Mode] = {"add_lit_testsuites": "folder", "umbrella_lit_testsuite_end": "umbrella"}


@dataclass(frozen=True)
class Check:
    """A target's command that runs tests."""

    target: Target
    parts: Sequence[Part]
    """Only those that are to run."""
    edge: Edge
    is_declared: bool
    """Whether the project says that it tests, rather than its command showing that."""

    @property
    def calls(self) -> list[Call]:
        return [call for part in self.parts for call in part.calls]

    def has(self, *kinds: Kind) -> bool:
        return any(part.kind in kinds for part in self.parts)

    @property
    def mode(self) -> Mode:
        """LLVM's functions make a target for each folder of a suite, and one for all suites."""
        return next((mode for name, mode in _REPEATING_OTHERS.items() if name in self.target.made_by), "usual")

    @property
    def repeats_others(self) -> bool:
        return self.mode != "usual"


@dataclass(frozen=True)
class Plan:
    checks: Sequence[Check]
    """In the order in which they run."""
    needs: Sequence[str]
    """What ninja must build for them, beyond the default targets."""
    upkeep: Sequence[str]
    """The targets that are named like tests, and run only a formatter or the like."""
    targets: Collection[str]
    """Those that have a check, or that only gather such targets."""


@dataclass
class Planner:
    """Walks the graph in build.ninja."""

    reader: CommandReader
    edges: dict[str, Edge] = field(init=False)

    def __post_init__(self) -> None:
        self.edges = read_edges(self.reader.tree)
        self._utilities = {each.node: each for each in self.reader.targets.values() if each.kind == "UTILITY"}
        self._parts: Callable[[Edge], list[Part]] = cache(lambda edge: self.reader.parts(edge.command))
        self._built_anyway = set(self._behind(["all"]))

    def plan(self, chosen: str | None = None) -> Plan:
        """Plan all targets, or only the chosen one and those that it depends on."""
        candidates = self._candidates(chosen)
        checks: dict[Edge, Check] = {}
        upkeep = []
        for edge, target in self._declared_commands(candidates, chosen).items():
            if check := self._declared(target, edge, is_chosen=target.name == chosen):
                checks[edge] = check
            elif self._is_upkeep(target, edge) and _SAYS_IT_CHECKS.fullmatch(target.name):
                upkeep.append(target.name)
        for target in candidates:
            for edge in self._own_commands(target):
                if edge not in checks and (check := self._undeclared(target, edge)):
                    checks[edge] = check
        starts = [self.reader.targets[chosen].node] if chosen else []
        starts += [check.target.node for check in checks.values()]
        return Plan(self._in_order(checks), self._needs(starts, checks), upkeep, self._testing(checks))

    def not_built_anyway(self, outputs: Iterable[str]) -> list[str]:
        return sorted({output for output in outputs if self.edges.get(output) not in self._built_anyway})

    def _candidates(self, chosen: str | None) -> list[Target]:
        utilities = list(self._utilities.values())
        if not chosen:
            return utilities
        if chosen not in self.reader.targets:
            remedy = suggest(chosen, (each.name for each in utilities))
            raise UsageError(f"the project has no test target {chosen}", remedy)
        within = set(self._behind([self.reader.targets[chosen].node]))
        return [each for each in utilities if self.edges.get(each.node) in within]

    def _declared_commands(self, candidates: Sequence[Target], chosen: str | None) -> dict[Edge, Target]:
        """Return the commands that the project presents as tests, less those that only prepare for others."""
        certain = [each for each in candidates if each.name == chosen or _SAYS_IT_CHECKS.fullmatch(each.name)]
        named = [*certain, *(each for each in candidates if _SAYS_IT_TESTS.fullmatch(each.name))]
        targets = [*named, *self._gathered_by(named)]
        users = [each for each in targets if not self._only_gathers(each)]
        users += [each for each in self.reader.targets.values() if each.file]
        inputs = (name for each in users for name in self._inputs(self.edges.get(each.file or each.command_node)))
        needed = {*self._behind(inputs), *self._built_anyway}
        commands: dict[Edge, Target] = {}
        for target in targets:
            for edge in self._commands_that_judge(target):
                if edge not in needed or (target in certain and edge is self.edges.get(target.command_node)):
                    commands.setdefault(edge, target)
        return commands

    def _declared(self, target: Target, edge: Edge, is_chosen: bool) -> Check | None:
        if not is_chosen and self._is_upkeep(target, edge):
            return None
        kept = []
        for part in self._parts(edge):
            # After one of the project's programs, `git diff` is the verdict on its output.
            if part.kind is Kind.UPKEEP and (is_chosen or all(call.verb == "git" for call in part.calls)):
                kept.append(replace(part, kind=Kind.OTHER))
            elif part.kind not in (Kind.BUILD, Kind.UPKEEP):
                kept.append(part)
        check = Check(target, kept, edge, is_declared=True)
        return check if check.has(Kind.LIT, Kind.GTEST, Kind.CTEST, Kind.OTHER) else None

    def _undeclared(self, target: Target, edge: Edge) -> Check | None:
        """Of a target such as `coverage` or `release`, keep only what runs tests."""
        parts = [part for part in self._parts(edge) if part.only_tests or part.sets_up]
        return Check(target, parts, edge, is_declared=False) if any(part.only_tests for part in parts) else None

    def _is_upkeep(self, target: Target | None, edge: Edge) -> bool:
        parts = self._parts(edge)
        others = [call for part in parts if part.kind is Kind.OTHER for call in part.calls]
        if any(part.kind in (Kind.LIT, Kind.GTEST, Kind.CTEST) for part in parts):
            return False
        if any(part.kind is Kind.UPKEEP for part in parts):
            return not self.reader.uses_the_project(others)
        only_fails = bool(others) and all(call.verb in ("false", "exit") for call in others)
        return only_fails and bool(target and _STANDS_IN_FOR_A_TOOL.fullmatch(target.name))

    def _commands_that_judge(self, target: Target) -> list[Edge]:
        """Return the target's own command, and those that it depends on which leave a stamp file if they pass."""
        own = self.edges.get(target.command_node)
        stamped = filter(self._leaves_a_stamp, self._own_commands(target)) if self._only_gathers(target) else ()
        return list(dict.fromkeys([*([own] if own and own.command else []), *stamped]))

    def _leaves_a_stamp(self, edge: Edge) -> bool:
        return any(call.verb == "touch" for part in self._parts(edge) for call in part.calls)

    def _only_gathers(self, target: Target) -> bool:
        own = self.edges.get(target.command_node)
        return not own or all(part.kind in (Kind.CHORE, Kind.BUILD) for part in self._parts(own))

    def _gathered_by(self, named: Sequence[Target]) -> list[Target]:
        """Return the targets that an umbrella such as `check` gathers, at any depth."""

        def is_no_umbrella(edge: Edge) -> bool:
            target = self._utilities.get(edge.output)
            return edge.compiles or bool(target and not self._only_gathers(target))

        umbrellas = [target.node for target in named if self._only_gathers(target)]
        found = (self._utilities.get(edge.output) for edge in self._behind(umbrellas, stop=is_no_umbrella))
        return [target for target in found if target]

    def _own_commands(self, target: Target) -> list[Edge]:
        def is_anothers(edge: Edge) -> bool:
            return edge.output in self._utilities or edge.compiles

        return [edge for edge in self._behind([target.node], stop=is_anothers) if edge.command]

    def _inputs(self, edge: Edge | None) -> Sequence[str]:
        """A command that builds other targets depends on them."""
        if not edge or not _MAY_BUILD.search(edge.command):
            return edge.inputs if edge else ()
        builds = (call for part in self._parts(edge) if part.kind is Kind.BUILD for call in part.calls)
        return [*edge.inputs, *(target.node for call in builds for target in self.reader.targets_built_by(call))]

    def _behind(self, starts: Iterable[str], stop: Callable[[Edge], bool] = lambda _: False) -> Iterator[Edge]:
        """Yield the edges of `starts` and those that they depend on. One at which to stop is still yielded."""
        pending = list(dict.fromkeys(self.edges[name] for name in starts if name in self.edges))
        first, seen = set(pending), set(pending)
        while pending:
            edge = pending.pop()
            yield edge
            if edge in first or not stop(edge):
                fresh = [each for name in self._inputs(edge) if (each := self.edges.get(name)) and each not in seen]
                seen.update(fresh)
                pending += dict.fromkeys(fresh)

    def _needs(self, starts: Iterable[str], checks: dict[Edge, Check]) -> list[str]:
        """Return the outputs that can be built without running a test, a formatter or the like on the way."""

        @cache
        def is_harmless(edge: Edge) -> bool:
            if edge in self._built_anyway or edge.compiles:
                return True
            kinds = {part.kind for part in self._parts(edge)}
            # A generator may well format the file that it makes.
            makes_a_file = edge.output not in owners and not self._leaves_a_stamp(edge)
            is_upkeep = not makes_a_file and self._is_upkeep(owners.get(edge.output), edge)
            if edge in checks or kinds & {Kind.CTEST, Kind.BUILD} or is_upkeep:
                return False
            return all(is_harmless(each) for name in edge.inputs if (each := self.edges.get(name)))

        owners = {target.command_node: target for target in self._utilities.values()}
        needs = filter(is_harmless, self._behind(starts, stop=is_harmless))
        return sorted(edge.output for edge in needs if edge not in self._built_anyway and self._has_work(edge))

    def _has_work(self, edge: Edge) -> bool:
        behind = self._behind([edge.output], stop=self._built_anyway.__contains__)
        return any((each.command or each.compiles) and each not in self._built_anyway for each in behind)

    def _testing(self, checks: dict[Edge, Check]) -> set[str]:
        having = {check.target.name for check in checks.values()}
        umbrellas = (each for each in self._utilities.values() if _SAYS_IT_CHECKS.fullmatch(each.name))
        return having | {each.name for each in umbrellas if self._only_gathers(each)}

    def _in_order(self, checks: dict[Edge, Check]) -> list[Check]:
        """Each comes after those that it depends on. Those that may only repeat others come last."""

        def rank(check: Check) -> tuple[bool, bool, str]:
            return check.repeats_others, not check.is_declared, check.target.name

        def earlier(edge: Edge) -> list[Edge]:
            behind = self._behind([edge.output], stop=self._built_anyway.__contains__)
            return [each for each in behind if each in checks and each is not edge]

        ordered = sorted(checks.values(), key=rank)
        order = TopologicalSorter({check.edge: earlier(check.edge) for check in ordered}).static_order()
        return sorted((checks[edge] for edge in order), key=lambda check: check.repeats_others)
