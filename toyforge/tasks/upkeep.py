"""Tasks that look after the machine and the project itself."""

from dataclasses import replace

from invoke.context import Context

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.paths import absolute
from toyforge.project.variant import Variant
from toyforge.tasks.projects import project_to_build, toy_workspace, users_project
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.results import conclude
from toyforge.tasks.support import finish, task, user_path, workspace_for
from toyforge.tasks.words import after_dashes


@task()
def doctor(_: Context, toolchain: str | None = None, container: bool = False) -> None:
    """Check the platform, disk, toolchain and engine, and suggest remedies."""
    from toyforge.project.doctor import examine
    from toyforge.tutorial.project import Toy

    flags = {"toolchain": toolchain, "container": container}
    findings = examine(users_project(False, **flags) or Toy(workspace_for(**flags)))
    styles = {"ok": "green", "warning": "yellow", "problem": "red"}
    print_table(
        ("check", "result", ""),
        (
            (
                each.topic,
                styled(each.level, styles[each.level]),
                console.as_typed(without_secrets(f"{each.text}\n{each.remedy}".strip())),
            )
            for each in findings
        ),
    )
    finish(any(each.level == "problem" for each in findings))


@task(
    path="Only the tests in this file or folder, such as toy/test for Toy's lit suite. May be repeated.",
    select="Only tests whose names match: a regular expression as in Python, or for toyforge's own tests as pytest -k.",
    junit="Also write the results to this XML file.",
    debug="With debug information, in a tree of its own.",
    rest="More arguments for lit, ctest, gtest or pytest.",
)
def test(
    _: Context,
    path: list[str] | None = None,
    select: str | None = None,
    junit: str | None = None,
    debug: bool = False,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
) -> None:
    """Build the project here and run its tests; in a checkout of toyforge, run toyforge's own."""
    from toyforge.development import checks as development
    from toyforge.project.testing.junit import remove_earlier
    from toyforge.project.testing.run import run_tests
    from toyforge.project.testing.selection import Selection

    report, paths = user_path(junit), [absolute(each) for each in path or ()]
    if report:
        remove_earlier(report)
    if project := project_to_build(False, toolchain=toolchain, container=container, jobs=jobs):
        return conclude(
            run_tests(replace(project, variant=Variant(debug)), Selection(paths, select, after_dashes())), report
        )
    from toyforge.tutorial import lit_suite

    workspace = workspace_for(toolchain=toolchain, container=container, jobs=jobs)
    if any(lit_suite.is_in_suite(workspace, each) for each in paths):
        return conclude(lit_suite.run_suite(workspace, Selection(paths, select, after_dashes()), debug), report)
    if debug or toolchain or container or jobs:
        remedy = "For toyforge's own tests, TOYFORGE_TOOLCHAIN chooses the toolchain."
        raise UsageError(
            "--debug, --toolchain, --container and --jobs are for the tests of a project, and of toy/test", remedy
        )
    words = [f"--junitxml={report}", *after_dashes()] if report else after_dashes()
    return finish(development.run_tests(workspace, path or [], select, words) != 0)


@task(fix="Mend what can be mended.")
def lint(_: Context, fix: bool = False) -> None:
    """Run ruff, mypy, clang-format, hadolint and shellcheck."""
    from toyforge.development import checks as development

    if failed := development.lint(toy_workspace(), fix):
        raise ToyforgeError(f"{', '.join(failed)} found problems", "`./inv lint --fix` mends the formatting.")
