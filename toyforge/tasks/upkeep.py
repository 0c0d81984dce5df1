"""Tasks that look after the machine and the project itself."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import ToyforgeError
from toyforge.base.secrets import without_secrets
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.support import finish, task, workspace_for
from toyforge.tasks.words import after_dashes


@task()
def doctor(_: Context, toolchain: str | None = None, container: bool = False) -> None:
    """Check the platform, disk, toolchain and engine, and suggest remedies."""
    from toyforge.project.doctor import examine
    from toyforge.toy.project import Toy

    findings = examine(Toy(workspace_for(toolchain=toolchain, container=container)))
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
    path="Only the tests in this file or folder. May be repeated.",
    select="Only tests whose names match, as pytest -k.",
    rest="More arguments for pytest, such as -x.",
)
def test(_: Context, path: list[str] | None = None, select: str | None = None) -> None:
    """Run toyforge's own tests."""
    from toyforge.development import run_tests

    finish(run_tests(workspace_for(), path or [], select, after_dashes()) != 0)


@task(fix="Mend what can be mended.")
def lint(_: Context, fix: bool = False) -> None:
    """Run ruff, mypy, clang-format, hadolint and shellcheck."""
    from toyforge import development

    if failed := development.lint(workspace_for(), fix):
        raise ToyforgeError(f"{', '.join(failed)} found problems", "`./inv lint --fix` mends the formatting.")
