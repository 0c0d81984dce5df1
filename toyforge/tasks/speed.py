"""How a build's profile and a benchmark look."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from toyforge.project.profile import Profile
from toyforge.project.timing import Measurement
from toyforge.tasks.render import print_table, styled

_ROWS_SHOWN = 8


def print_measurements(measurements: Iterable[Measurement], ours: str, baseline: str) -> None:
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


def print_profile(profile: Profile, root: Path) -> None:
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
