"""Tasks that prove what the project claims: same bits, several versions, speed."""

from invoke.context import Context

from toyforge.base.errors import UsageError, suggest
from toyforge.tasks.examples import print_failures, tally
from toyforge.tasks.projects import print_matrix, project_to_build, toy_workspace
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.support import chapters_for, finish, task, user_path, whole_number


@task(container="Do the second build in the container.")
def reproduce(_: Context, chapter: str | None = None, toolchain: str | None = None, container: bool = False) -> None:
    """Build twice under different conditions, and compare the binaries."""
    from toyforge.project.reproduce import build_twice
    from toyforge.tutorial.project import Toy, targets_of

    if project := project_to_build(chapter, toolchain=toolchain, container=container):
        comparisons = build_twice(project, ())
    else:
        workspace = toy_workspace(toolchain=toolchain, container=container)
        comparisons = build_twice(Toy(workspace), targets_of(chapters_for(workspace, chapter)))
    identical = styled("identical", "green")
    print_table(
        ("program", "SHA-256", "second build"),
        (
            (
                each.program,
                each.sha256[:16],
                styled(f"differs: {each.difference}", "red") if each.difference else identical,
            )
            for each in comparisons
        ),
    )
    finish(any(each.difference for each in comparisons))


@task(toolchain="A name or a prefix. May be repeated; by default the pinned and the installed ones.")
def matrix(_: Context, toolchain: list[str] | None = None, chapter: str | None = None, container: bool = False) -> None:
    """Run the project's tests, or Toy's examples, on several toolchains."""
    from toyforge.project.matrix import test_on_each_toolchain
    from toyforge.tutorial.examples.check import as_run
    from toyforge.tutorial.matrix import run_matrix

    if project := project_to_build(chapter, container=container):
        return finish(not print_matrix(test_on_each_toolchain(project, toolchain or ())))
    workspace = toy_workspace(container=container)
    chapters = chapters_for(workspace, chapter)
    rows = run_matrix(workspace, toolchain or (), chapters)
    for row in rows:
        print_failures(row.verdicts)
    print_table(
        ("toolchain", *(f"ch{number}" for number in chapters), ""),
        (
            (styled(row.toolchain, ""), *(tally(row.verdicts, number) for number in chapters), styled(row.error, "red"))
            for row in rows
        ),
    )
    return finish(not all(as_run(row.verdicts).has_passed for row in rows))


@task(
    edit="In a project: the source to edit; by default the one of median compile time.",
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
) -> None:
    """Time the project's builds beside plain CMake, or Toy's builds and programs beside a baseline."""
    from toyforge.development.bench import PARTS, measure
    from toyforge.project.bench import measure_builds
    from toyforge.tasks.speed import print_measurements

    for part in set(only or ()) - set(PARTS):
        raise UsageError(f"there is no part {part}", suggest(part, PARTS))
    if not (count := whole_number("--runs", runs)):
        raise UsageError("--runs must be at least 1")
    limits = count, whole_number("--seconds", seconds) or 0
    if project := project_to_build(baseline or only, toolchain=toolchain):
        return print_measurements(measure_builds(project, user_path(edit), *limits), "CPU time", "plain CMake")
    if edit:
        raise UsageError("--edit is for a project of your own", "Toy's benchmark chooses its own edits.")
    measurements = measure(toy_workspace(toolchain=toolchain), user_path(baseline), only or PARTS, *limits)
    return print_measurements(measurements, "ours", "beside it")
