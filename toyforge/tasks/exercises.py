"""The task that shows the exercises, and checks an answer."""

import textwrap
from pathlib import Path
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.tasks.command_line import whole_number
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import open_toy
from toyforge.tasks.render import print_table

if TYPE_CHECKING:
    from toyforge.tutorial.exercises.catalog import Exercise
    from toyforge.tutorial.project import Toy


@task(
    optional_word="name",
    name="The exercise to show. Without it, all are listed.",
    check="Build your toy/, and run the exercise's tests.",
    hint="Show the hint of this number, or without a number the first.",
    solution="Print a solution, as a patch for `git apply`.",
)
def exercise(
    _: Context,
    name: str | None = None,
    check: bool = False,
    hint: str | bool | None = None,
    solution: bool = False,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
) -> None:
    """List the exercises, show one, or check your answer to it."""
    from toyforge.tutorial.exercises.catalog import find_exercise

    actions = [flag for flag, value in (("--check", check), ("--hint", hint), ("--solution", solution)) if value]
    if len(actions) > 1:
        raise UsageError(f"{' and '.join(actions)} do not go together", "Give one of them.")
    if actions and not name:
        remedy = f"Write `toyforge exercise NAME {actions[0]}`. `toyforge exercise` lists the names."
        raise UsageError(f"{actions[0]} needs the name of an exercise", remedy)
    if (toolchain or container or jobs) and not check:
        raise UsageError("--toolchain, --container and --jobs go with --check")

    toy = open_toy(toolchain=toolchain, container=container, jobs=jobs)
    if not name:
        _print_list(toy.source)
        return
    chosen = find_exercise(toy.source, name)
    if check:
        finish(not _check(toy, chosen))
    elif hint:
        _print_hint(chosen, "1" if hint is True else hint)
    elif solution:
        print(chosen.solution(), end="")
    else:
        print(chosen.task(), end="", flush=True)
        console.say(f"\n`toyforge exercise {name} --check` tests your answer, and `--hint` helps you on.")


def _print_list(data: Path) -> None:
    from toyforge.tutorial.exercises.catalog import list_exercises

    rows = ([each.name, str(each.chapter), each.teaches] for each in list_exercises(data))
    print_table(["exercise", "chapter", "teaches"], rows)
    console.say("\n`toyforge exercise NAME` shows one.")


def _print_hint(chosen: "Exercise", typed: str) -> None:
    hints, number = chosen.hints(), whole_number("--hint", typed)
    if not number or number > len(hints):
        raise UsageError(f"there is no hint {number}", f"The hints for {chosen.name} are 1 to {len(hints)}.")
    print(f"Hint {number} of {len(hints)}: {hints[number - 1]}", flush=True)
    following = f"--hint {number + 1}" if number < len(hints) else "--solution"
    console.say(f"\n`toyforge exercise {chosen.name} {following}` tells you more.")


def _check(toy: "Toy", chosen: "Exercise") -> bool:
    """Show the failures in full, and then a line for each test. Return whether all have passed."""
    from toyforge.tutorial.exercises.check import check_exercise

    verdicts = check_exercise(toy, chosen)
    failed = [verdict for verdict in verdicts if verdict.problem]
    for verdict in failed:
        print(f"{verdict.test}:\n{textwrap.indent(verdict.problem, '  ')}\n")
    for verdict in verdicts:
        print(f"{'FAILED' if verdict.problem else 'ok':6} {verdict.test}")
    print(f"{len(verdicts) - len(failed)} passed, {len(failed)} failed", flush=True)
    return not failed
