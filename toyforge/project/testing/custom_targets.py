"""The runner for the custom targets that run tests, such as `check-my-dialect`."""

import shlex
import time
from collections.abc import Sequence
from pathlib import Path

from toyforge.base import console
from toyforge.project.shell import Call, is_one_command
from toyforge.project.testing.command_kinds import Kind, Part
from toyforge.project.testing.ctest import Ctest
from toyforge.project.testing.gtest import Share
from toyforge.project.testing.lit import brings_its_own_package
from toyforge.project.testing.nested import NestedRunners
from toyforge.project.testing.results import counted_once, from_status, together
from toyforge.project.testing.runner import Runner
from toyforge.project.testing.target_plan import Check, Plan, Planner

_RUNNERS = (Kind.LIT, Kind.GTEST)


class CustomTargets(Runner):
    """Runs the targets' commands itself. Ninja would also build, and would do so with the user's environment."""

    def __init__(self, nested: NestedRunners, ctest: Ctest, planner: Planner, plan: Plan) -> None:
        self._nested, self._session, self._ctest = nested, nested.session, ctest
        self._planner, self._plan = planner, plan

    @property
    def has_tests(self) -> bool:
        return bool(self._plan.checks)

    @property
    def calls(self) -> list[Call]:
        return [call for check in self._plan.checks for call in check.calls]

    def needs(self) -> Sequence[str]:
        return self._plan.needs

    def run(self) -> None:
        for check in self._plan.checks:
            if self._session.skips([check.target.name]):
                self._nested.pass_over(check.calls)
            elif not self._only_repeats(check):
                self._run_command(check)
        if self._plan.upkeep and not self._session.selection.is_narrowed:
            console.say(f"These targets run a formatter or the like, and no test: {', '.join(self._plan.upkeep)}")

    def outside_the_test_target(self) -> list[str]:
        planned = {check.edge for check in self._plan.checks}
        others = [each for each in self._planner.plan().checks if each.edge not in planned and not each.repeats_others]
        # Their lit suites go by the targets' names.
        lits = (call for check in others for call in check.calls if call.is_lit)
        self._nested.lit.pass_over(path for call in lits for path in call.files)
        return [check.target.name for check in others]

    def _only_repeats(self, check: Check) -> bool:
        """Say whether the target of a suite's folder, or of all suites, has nothing left to run."""

        def is_covered(call: Call) -> bool:
            pairs = (each.partition("=") for each in call.values_of("--param", "-D"))
            params = {name: value for name, _, value in pairs}
            no_tests = {call.program, *map(Path, call.values_of("--path"))}
            return all(lit.has_covered(path, params, check.mode) for path in call.files if path not in no_tests)

        lit = self._nested.lit
        # A suite that cannot be loaded would fail again for each of its folders.
        return check.repeats_others and (
            lit.has_broken_suite or all(is_covered(call) for call in check.calls if call.is_lit)
        )

    def _run_command(self, check: Check) -> None:
        nested, session, name = self._nested, self._session, check.target.name
        scripts = [call for part in check.parts if part.kind is Kind.OTHER for call in part.calls]
        narrowing = nested.narrowing(name, scripts, check.target.defined_in) if scripts else None
        shares: list[Share] = []
        texts = [(text, part.kind) for part in check.parts if (text := self._text_of(check, part, shares))]
        starts_a_runner = any(kind in _RUNNERS for _, kind in texts)
        if not (starts_a_runner or narrowing is not None or check.has(Kind.CTEST)):
            return

        place, started = session.new_place(), time.monotonic()
        is_wanted = bool(scripts) and nested.wants([name], scripts, check.target.defined_in)
        variables = nested.variables(place, check.mode) | (narrowing or {})
        if scripts:
            variables |= self._ctest.variables_for_a_script(place, is_wanted and session.selection.is_narrowed)
        if check.mode == "folder":
            variables |= {"TOY_LIT_SOURCE": str(session.source), "TOY_LIT_TREE": str(session.tree)}
        line = " && ".join(["failed=0", *(text for text, _ in texts), 'exit "$failed"'])
        status = session.run(["/bin/sh", "-c", line], session.tree, variables)
        of_ctest = self._ctest.read_from_a_script(place) if scripts else None
        inner = together(nested.read(place, () if status else shares), of_ctest)
        itself = from_status("targets", name, status, time.monotonic() - started)
        # What only sets up for ctest is no test, and neither is a script that ran for the sake of tests within it.
        session.cases += counted_once(itself, inner if starts_a_runner or is_wanted else inner or [])

    def _text_of(self, check: Check, part: Part, shares: list[Share]) -> str:
        """Return the part as it is to run, or nothing. The tests that a gtest program gets are added to `shares`."""
        nested, text = self._nested, part.text
        if part.kind is Kind.CTEST:
            return ""
        if part.kind is Kind.GTEST:
            share = nested.gtest.share_of(part.calls[0])
            if not (share.names if share else nested.wants([check.target.name], part.calls, check.target.defined_in)):
                return ""
            if share:
                shares.append(share)
                text += "" if share.is_all else " " + shlex.quote(f"--gtest_filter={share.filter}")
        for call in part.calls:
            if call.is_lit and brings_its_own_package(call.program):
                text = text.replace(str(call.program), shlex.quote(str(nested.lit.program)))
        # One suite that fails must not keep the next from running.
        return f"{{ {text} || failed=$?; }}" if part.kind in _RUNNERS and is_one_command(part.text) else text
