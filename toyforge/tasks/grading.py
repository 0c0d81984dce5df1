"""The task that grades submissions."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute
from toyforge.tasks.command_line import whole_number
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import open_toy
from toyforge.tasks.render import print_table, styled

_BYTES_PER_MB = 1_000_000


@task(
    submissions="A folder that holds a checkout, a toy/ folder, a zip file or a patch for each student.",
    tests="The folder of lit tests to grade by.",
    output="The CSV file to write. The logs go in a folder beside it.",
    chapter="The chapter whose compiler is tested; by default 7.",
    build_seconds="The CPU seconds that a submission may take to build; by default 600.",
    test_seconds="The CPU seconds that one test may take; by default 30.",
    memory="The megabytes that a build or a test may use, its files included; by default 4000.",
    processes="How many processes and threads a build or a test may have; by default 512.",
)
def grade(
    _: Context,
    submissions: str,
    tests: str | None = None,
    output: str | None = None,
    chapter: str | None = None,
    build_seconds: str = "600",
    test_seconds: str = "30",
    memory: str = "4000",
    processes: str = "512",
    toolchain: str | None = None,
    jobs: str | None = None,
) -> None:
    """Build and test students' versions of toy/, each in a sandbox, and write their scores."""
    from toyforge.container.sandbox import Limits
    from toyforge.tutorial.grading.gradebook import Gradebook, printable
    from toyforge.tutorial.grading.grader import Assignment, grade_all

    if not (tests and output):
        raise UsageError("grade needs --tests FOLDER and --output FILE.csv")
    memory_bytes = _limit("--memory", memory, least=500) * _BYTES_PER_MB
    most_processes = _limit("--processes", processes, least=32)
    toy = open_toy(chapter, toolchain=toolchain, jobs=jobs)
    assignment = Assignment(
        absolute(tests),
        build_limits=Limits(_limit("--build-seconds", build_seconds, least=1), memory_bytes, most_processes),
        test_limits=Limits(_limit("--test-seconds", test_seconds, least=1), memory_bytes, most_processes),
    )
    gradebook = Gradebook(absolute(output))
    grades = grade_all(toy, assignment, absolute(submissions), gradebook)
    print_table(
        ("submission", "score", "reason"),
        ((printable(each.name), str(each.score), styled(each.reason, "red")) for each in grades),
    )
    console.say(f"Wrote {gradebook.file}, and the logs in {gradebook.logs}")


def _limit(flag: str, text: str, least: int) -> int:
    number = whole_number(flag, text) or 0
    if number < least:
        raise UsageError(f"{flag} must be at least {least}")
    return number
