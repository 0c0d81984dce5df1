"""Runs a target's command. ninja does not, since it would also build, and with the user's environment."""

import shlex
import time
from pathlib import Path

from toyforge.project.testing.command_kinds import Kind, Part
from toyforge.project.testing.gtest import Share
from toyforge.project.testing.lit import Lit
from toyforge.project.testing.nested import Runners
from toyforge.project.testing.results import counted_once, from_status
from toyforge.project.testing.shell import Call, is_one_command
from toyforge.project.testing.target_plan import Check

_RUNNERS = (Kind.LIT, Kind.GTEST)


def run_check(runners: Runners, check: Check) -> None:
    session, tree, name = runners.session, runners.reader.tree, check.target.name
    if session.skips([name]):
        runners.pass_over(check.calls)
        return
    is_covered = (_is_covered(runners.lit, check, call) for call in check.calls if call.is_lit)
    # A suite that cannot be loaded would fail again for each of its folders.
    if check.repeats_others and (runners.lit.has_broken_suite or all(is_covered)):
        return
    others = [call for part in check.parts if part.kind is Kind.OTHER for call in part.calls]
    narrowing = runners.narrowing(name, others, check.target.defined_in) if others else None
    shares: list[Share] = []
    texts = [(text, part.kind) for part in check.parts if (text := _text_of(runners, check, part, shares))]
    starts_a_runner = any(kind in _RUNNERS for _, kind in texts)
    if not (starts_a_runner or narrowing is not None or check.has(Kind.CTEST)):
        return

    place, started = session.new_place(), time.monotonic()
    variables = runners.variables(place, check.mode) | (narrowing or {})
    if check.mode == "folder":
        variables |= {"TOY_LIT_SOURCE": str(session.source), "TOY_LIT_TREE": str(tree)}
    script = " && ".join(["failed=0", *(text for text, _ in texts), 'exit "$failed"'])
    status = session.run(["/bin/sh", "-c", script], tree, variables)
    inner = runners.read(place, () if status else shares)
    # What only sets up for ctest is no test, and neither is a script that ran for the sake of tests within it.
    is_a_test = starts_a_runner or (bool(others) and runners.wants([name], others, check.target.defined_in))
    itself = from_status("targets", name, status, time.monotonic() - started)
    session.cases += counted_once(itself, inner if is_a_test else inner or [])


def _is_covered(lit: Lit, check: Check, call: Call) -> bool:
    params = {name: value for name, _, value in (each.partition("=") for each in call.values_of("--param", "-D"))}
    no_tests = {call.program, *map(Path, call.values_of("--path"))}
    return all(lit.has_covered(path, params, check.mode) for path in call.files if path not in no_tests)


def _text_of(runners: Runners, check: Check, part: Part, shares: list[Share]) -> str:
    """Return the part as it is to run, or nothing. The tests that a gtest program gets are added to `shares`."""
    text = part.text
    if part.kind is Kind.CTEST:
        return ""
    if part.kind is Kind.GTEST:
        share = runners.gtest.share_of(part.calls[0])
        if not (share.names if share else runners.wants([check.target.name], part.calls, check.target.defined_in)):
            return ""
        if share:
            shares.append(share)
            text += "" if share.is_all else " " + shlex.quote(f"--gtest_filter={share.filter}")
    for call in part.calls:
        if call.is_lit and _brings_its_own_package(call.program):
            ours = runners.session.environment.overlay / "bin/lit"
            text = text.replace(str(call.program), shlex.quote(str(ours)))
    # One suite that fails must not keep the next from running.
    return f"{{ {text} || failed=$?; }}" if part.kind in _RUNNERS and is_one_command(part.text) else text


def _brings_its_own_package(lit: Path) -> bool:
    """Any other lit finds the overlay's package through PYTHONPATH, and only that one reports."""
    return lit.is_absolute() and (lit.with_name("lit") / "main.py").is_file()
