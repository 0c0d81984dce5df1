"""The task that checks the examples, and how its verdicts look."""

from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base.errors import UsageError
from toyforge.tasks.command_line import user_path
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import open_toy, variant_of
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.results import run_and_conclude

if TYPE_CHECKING:
    from rich.text import Text

    from toyforge.project.testing.results import TestRun
    from toyforge.tutorial.examples.check import Verdicts


@task(
    update="Rewrite the expected output that no longer holds.",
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
    sanitize: str | None = None,
    coverage: bool = False,
) -> None:
    """Build Toy's compilers, and check every example in every stage."""
    from toyforge.project.testing.junit import remove_earlier
    from toyforge.tutorial.examples.cases import find_cases
    from toyforge.tutorial.examples.check import as_run, check_examples

    toy = open_toy(chapter, variant_of(False, sanitize, coverage), toolchain=toolchain, container=container, jobs=jobs)
    if report := user_path(junit):
        remove_earlier(report)
    if update and not toy.examples.is_relative_to(toy.workspace.root):
        raise UsageError("the examples of an installed toyforge cannot be updated", "Put your own in ./examples/.")
    cases = find_cases(toy.examples, toy.catalog, toy.chapters, example or ())
    verdicts: Verdicts = {}

    def check() -> "TestRun":
        verdicts.update(check_examples(toy, cases, sorted(toy.catalog.chapters) if update else ()))
        return as_run(verdicts)

    run_and_conclude(toy, check, report, lambda: _print_grid(verdicts))


def _print_grid(verdicts: "Verdicts") -> None:
    from toyforge.project.testing.results import Outcome

    failed: dict[tuple[str, int], list[bool]] = {}
    for case, verdict in verdicts.items():
        failed.setdefault((case.example.name, case.chapter), []).append(verdict.outcome is Outcome.FAILED)
    examples, chapters = dict.fromkeys(name for name, _ in failed), sorted({number for _, number in failed})
    print_table(
        ["example", *(f"ch{number}" for number in chapters)],
        ([styled(name, ""), *(_tally(failed.get((name, number), [])) for number in chapters)] for name in examples),
    )


def _tally(failed: list[bool]) -> "Text":
    if any(failed):
        return styled(f"{sum(failed)} FAILED", "red")
    return styled(f"{len(failed)} ok", "green") if failed else styled("-", "dim")
