"""The task that checks the machine."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.addresses import without_secrets
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import project_here
from toyforge.tasks.render import print_table, styled


@task()
def doctor(_: Context, toolchain: str | None = None, container: bool = False) -> None:
    """Check the platform, disk, toolchain and engine, and suggest remedies."""
    from toyforge.project.doctor import examine

    findings = examine(project_here(toolchain=toolchain, container=container))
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
