import sys

import pytest

from toyforge.base.errors import BuildError
from toyforge.process.command import command
from toyforge.project.timing import Timing, Work, time_in_turn, with_peak_memory


@pytest.mark.parametrize(("budget", "turns"), [(600, "ababab"), (0, "ab")])
def test_works_take_turns_until_their_budget_is_spent(budget, turns):
    seen = []
    works = [Work(command("true"), lambda name=name: seen.append(name)) for name in "ab"]
    assert [timing.runs for timing in time_in_turn(works, 3, budget)] == [len(turns) // 2] * 2
    assert "".join(seen) == turns


def test_work_that_fails_gives_no_time():
    with pytest.raises(BuildError, match="`false` failed"):
        time_in_turn([Work(command("false"))], 1, 1)


def test_each_peak_of_memory_is_its_own_runs():
    def peak(megabytes):
        work = Work(command(sys.executable, "-c", f"print(len(b'x' * {megabytes}_000_000))"))
        return with_peak_memory(Timing(0, 0), work).peak_bytes

    assert peak(300) - peak(100) == pytest.approx(200e6, rel=0.1)
