"""Tasks that look after the machine and the project itself."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import ToyforgeError, UsageError
from toyforge.base.paths import absolute
from toyforge.base.secrets import without_secrets
from toyforge.tasks.projects import toy_workspace, users_project
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.support import finish, task, workspace_for
from toyforge.tasks.words import after_dashes


@task()
def doctor(_: Context, toolchain: str | None = None, container: bool = False) -> None:
    """Check the platform, disk, toolchain and engine, and suggest remedies."""
    from toyforge.project.doctor import examine
    from toyforge.toy.project import Toy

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
    select="Only tests whose names match: a regular expression, or for toyforge's own tests as pytest -k.",
    junit="Also write the results to this XML file.",
    debug="With debug information, in a tree of its own.",
    rest="More arguments for lit, ctest or pytest.",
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
    from toyforge import development
    from toyforge.project import junit as reports
    from toyforge.project.testing import Selection, run_tests

    report = absolute(junit) if junit else None
    if report:
        reports.remove_earlier(report)
    if project := users_project(False, toolchain=toolchain, container=container, jobs=jobs):
        result = run_tests(project, Selection([absolute(each) for each in path or ()], select, after_dashes()), debug)
        if report:
            reports.write(report, result.report)
        print(result.tally)
        return finish(not result.has_passed)
    from toyforge.toy import lit_suite

    workspace = workspace_for(toolchain=toolchain, container=container, jobs=jobs)
    paths = [absolute(each) for each in path or ()]
    if any(lit_suite.is_in_suite(workspace, each) for each in paths):
        options = [*([f"--filter={select}"] if select else []), *([f"--xunit-xml-output={report}"] if report else [])]
        return finish(lit_suite.run_suite(workspace, paths, [*options, *after_dashes()], debug) != 0)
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
    from toyforge import development

    if failed := development.lint(toy_workspace(), fix):
        raise ToyforgeError(f"{', '.join(failed)} found problems", "`./inv lint --fix` mends the formatting.")
