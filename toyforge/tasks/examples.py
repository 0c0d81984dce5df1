"""The task that checks the examples, and how its verdicts look."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.tasks.projects import toy_workspace
from toyforge.tasks.render import print_diff, print_table, styled
from toyforge.tasks.results import conclude
from toyforge.tasks.support import chapters_for, task, user_path

if TYPE_CHECKING:
    from rich.text import Text

    from toyforge.tutorial.examples.check import Verdict


@task(
    update="Rewrite the expected output that no longer holds.",
    junit="Also write the results to this XML file.",
    example="Only the example of this name; may be repeated.",
)
def test_examples(
    _: Context,
    chapter: str | None = None,
    update: bool = False,
    junit: str | None = None,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
    example: list[str] | None = None,
) -> None:
    """Build Toy's compilers, and check every example in every stage."""
    from toyforge.project.testing.junit import remove_earlier
    from toyforge.tutorial.examples.check import as_run, check_examples

    workspace = toy_workspace(toolchain=toolchain, container=container, jobs=jobs)
    if report := user_path(junit):
        remove_earlier(report)
    verdicts = check_examples(workspace, chapters_for(workspace, chapter), update, example or ())
    print_verdicts(verdicts)
    conclude(as_run(verdicts), report, names_failures=False)


def print_verdicts(verdicts: Sequence["Verdict"]) -> None:
    print_failures(verdicts)
    chapters = sorted({verdict.case.chapter for verdict in verdicts})
    by_example: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        by_example.setdefault(verdict.case.example.name, []).append(verdict)
    print_table(
        ["example", *(f"ch{number}" for number in chapters)],
        ([styled(name, ""), *(tally(own, number) for number in chapters)] for name, own in by_example.items()),
    )


def print_failures(verdicts: Sequence["Verdict"]) -> None:
    """One fault usually fails the same way in several chapters, and is shown once."""
    by_problem: dict[str, list[Verdict]] = {}
    for verdict in verdicts:
        if verdict.problem:
            by_problem.setdefault(verdict.problem, []).append(verdict)
    for problem, alike in by_problem.items():
        print(*(f"FAILED {verdict.case.name}" for verdict in alike), sep="\n")
        print_diff(problem)
        print(f"Repeat with: {alike[0].repeat}\n")


def tally(verdicts: Sequence["Verdict"], chapter: int) -> "Text":
    problems = [verdict.problem for verdict in verdicts if verdict.case.chapter == chapter]
    if failed := sum(map(bool, problems)):
        return styled(f"{failed} FAILED", "red")
    return styled(f"{len(problems)} ok", "green") if problems else styled("-", "dim")
