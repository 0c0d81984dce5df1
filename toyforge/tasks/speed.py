"""The task that times builds, and how its results and a build's profile look."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base.errors import UsageError, suggest
from toyforge.tasks.command_line import user_path, whole_number
from toyforge.tasks.declaration import task
from toyforge.tasks.development import require_checkout
from toyforge.tasks.projects import project_here
from toyforge.tasks.render import print_table, styled

if TYPE_CHECKING:
    from toyforge.project.profile import Profile
    from toyforge.project.timing import Measurement

_ROWS_SHOWN = 8


@task(
    edit="In a project: the source to edit; by default the one of median compile time.",
    line="In a project: the line that each edit appends, with a new number for {0}.",
    test="In a project: a lit test. Also time an edit together with a run of this test.",
    baseline="A program that builds LLVM's own Toy; see docs/performance.md.",
    only="For Toy: build, run, scale or native. May be repeated.",
    runs="How many runs a median is taken from.",
    seconds="Stop repeating a measurement once it has taken this long.",
)
def bench(
    _: Context,
    baseline: str | None = None,
    only: list[str] | None = None,
    runs: str = "3",
    seconds: str = "600",
    toolchain: str | None = None,
    edit: str | None = None,
    line: str | None = None,
    test: str | None = None,
) -> None:
    """Time the project's builds beside plain CMake, or Toy's builds and programs beside a baseline."""
    from toyforge.project.bench import Edit, measure_builds
    from toyforge.project.cmake_project import CMakeProject
    from toyforge.project.toolchains import with_toolchain_named

    if not (count := whole_number("--runs", runs)):
        raise UsageError("--runs must be at least 1")
    limits = count, whole_number("--seconds", seconds) or 0
    project = project_here(means_toy=bool(baseline or only), strict=True, toolchain=toolchain)
    if isinstance(project, CMakeProject):
        chosen = Edit(user_path(edit), line, user_path(test))
        measurements = measure_builds(with_toolchain_named(project), chosen, *limits)
        return _print_measurements(measurements, "CPU time", "plain CMake")
    for option in (name for name, value in (("--edit", edit), ("--line", line), ("--test", test)) if value):
        raise UsageError(f"{option} is for a project of your own", "Toy's benchmark chooses its own edits.")
    require_checkout(project.workspace.root, "this would run Toy's benchmarks")
    from toyforge.development.bench import PARTS, measure
    from toyforge.tutorial.project import Toy

    for part in set(only or ()) - set(PARTS):
        raise UsageError(f"there is no part {part}", suggest(part, PARTS))
    measurements = measure(Toy(project.workspace), user_path(baseline), only or PARTS, *limits)
    return _print_measurements(measurements, "ours", "beside it")


def _print_measurements(measurements: Iterable["Measurement"], ours: str, baseline: str) -> None:
    rows = (
        (
            styled(each.work, ""),
            str(each.ours),
            str(each.baseline or ""),
            f"{each.baseline.seconds / each.ours.seconds:.2f}" if each.baseline else "",
        )
        for each in measurements
    )
    print_table(("work", ours, baseline, "ratio"), rows)


def print_profile(profile: "Profile", root: Path) -> None:
    if not (profile.compiles or profile.ccache_hits):
        print("\nNo compile was timed. For the profile of a whole build, run `clean` first.")

    def short(path: str) -> str:
        return os.path.relpath(path, root) if Path(path).is_relative_to(root) else path.rpartition("/include/")[2]

    _print_costliest(
        ("slowest files", "CPU s", "precompiled header"),
        [(short(each.source), each.seconds, "" if each.saved is None else "used") for each in profile.compiles],
    )
    _print_costliest(
        ("costliest headers", "s", "times parsed"),
        [(short(each.path), each.seconds, str(each.parses)) for each in profile.headers],
    )
    _print_costliest(
        ("slowest other steps", "s", ""), [(output, seconds, "") for output, seconds in profile.other_steps]
    )

    saved = [each.saved for each in profile.compiles if each.saved is not None]
    making = sum(each.making for each in profile.compiles)
    known = [seconds for seconds in profile.ccache_hits if seconds is not None]
    print(f"\nCompiled: {len(profile.compiles)}, in {sum(each.seconds for each in profile.compiles):.1f} CPU s.")
    if saved or making:
        print(
            f"With a precompiled header: {len(saved)}, saving about {sum(saved):.1f} CPU s. New ones took {making:.1f}."
        )
    saving = f", saving at least {sum(known):.1f} CPU s" if known else ""
    print(f"From ccache: {len(profile.ccache_hits)}{saving}.")


def _print_costliest(headings: Sequence[str], rows: Sequence[tuple[str, float, str]]) -> None:
    if rows:
        print()
        print_table(
            headings, ((styled(name, ""), f"{seconds:.2f}", note) for name, seconds, note in rows[:_ROWS_SHOWN])
        )
