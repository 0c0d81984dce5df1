"""Tasks for seeing into the compilers, and for starting one's own."""

import sys
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute
from toyforge.tasks.projects import toy_workspace, users_project
from toyforge.tasks.render import print_diff
from toyforge.tasks.support import chapters_for, finish, task, user_path
from toyforge.tasks.words import after_dashes

if TYPE_CHECKING:
    from toyforge.project.explore.trace import PassTrace

_LAST_CHAPTER = "Toy's compiler to use; by default the last."
_CONTEXT_LINES = 2


@task(
    file="A .toy or .mlir file.",
    output="Write an HTML page here.",
    chapter=_LAST_CHAPTER,
    opt="Do not optimize.",
    rest="In a project: the passes for its opt tool, such as --canonicalize.",
)
def explore(
    _: Context,
    file: str,
    output: str | None = None,
    chapter: str | None = None,
    opt: bool = True,
    toolchain: str | None = None,
    container: bool = False,
) -> None:
    """Show what each pass does to a program, in the terminal or as a page."""
    from toyforge.project.driver import require_file
    from toyforge.project.explore import page
    from toyforge.project.run import explore_file
    from toyforge.toy.explore import explore as explore_toy

    if path := user_path(output):
        page.require_replaceable(path)
    if project := users_project(chapter, toolchain=toolchain, container=container):
        result = explore_file(project, require_file(file), opt, after_dashes())
    elif after_dashes():
        raise UsageError(f"Toy's compilers choose their own passes, and explore was given `{' '.join(after_dashes())}`")
    else:
        workspace = toy_workspace(toolchain=toolchain, container=container)
        result = explore_toy(workspace, require_file(file), chapters_for(workspace, chapter)[-1], opt)
    if path:
        page.write_page(path, result)
        print(path)
    else:
        _print_trace(result)
    if result.error:
        sys.stdout.flush()
        console.say(result.error)
    finish(bool(result.error))


def _print_trace(trace: "PassTrace") -> None:
    # The tree and LLVM IR are long and no pass's work; the page has them.
    steps = [step for step in trace.steps if step.title not in ("AST", "LLVM IR")] or list(trace.steps)
    for step in steps:
        print_diff(f"@@ {step.title}{': no change' if step.is_idle else ''} @@")
        rows = [] if step.is_idle else list(step.marked())
        was_shown = True
        for index, (mark, line) in enumerate(rows):
            nearby = rows[max(index - _CONTEXT_LINES, 0) : index + _CONTEXT_LINES + 1]
            is_shown = step.before is None or any(each != " " for each, _ in nearby)
            if is_shown or was_shown:
                print_diff(mark + line.text if is_shown else " ...")
            was_shown = is_shown


@task(chapter="The chapter whose additions to show.", summary="Only list the files.")
def diff(_: Context, chapter: str, summary: bool = False) -> None:
    """Show what a chapter adds to the one before, by feature."""
    from toyforge.toy.chapter_diff import chapter_diff
    from toyforge.toy.generator.trees import Generator

    workspace = toy_workspace()
    print_diff("\n".join(chapter_diff(Generator(workspace.toy), chapters_for(workspace, chapter)[0], summary)))


@task(
    file="Run this program, in place of the tests.",
    chapter=_LAST_CHAPTER,
    emit="As for `run`.",
    opt="As for `run`.",
    rest="As for `run`.",
)
def watch(
    _: Context,
    file: str | None = None,
    chapter: str | None = None,
    emit: str | None = None,
    opt: bool = False,
    toolchain: str | None = None,
    container: bool = False,
) -> None:
    """On each save, rebuild the project or one chapter of Toy, and run its tests or a file."""
    from toyforge.project.driver import require_file
    from toyforge.project.run import run_file
    from toyforge.project.testing import Selection, run_tests
    from toyforge.project.watch import watch_files
    from toyforge.tasks.examples import print_verdicts
    from toyforge.toy import run
    from toyforge.toy.examples.check import check_examples

    words = after_dashes()
    if not file and (emit or opt or words):
        raise UsageError("--emit, --opt and words after `--` go with --file", "Without it, the tests are run.")
    path = require_file(file) if file else None
    if project := users_project(chapter, toolchain=toolchain, container=container):

        def check_project() -> None:
            if file:
                run_file(project, file, emit, opt, words)
            else:
                print(run_tests(project, Selection()).tally, flush=True)

        return watch_files(lambda: [*project.watched_files(), *([path] if path else [])], check_project)
    workspace = toy_workspace(toolchain=toolchain, container=container)
    number = chapters_for(workspace, chapter)[-1]

    def check_toy() -> None:
        if file:
            run.run_program(workspace, file, number, emit, opt, words)
        else:
            print_verdicts(check_examples(workspace, [number]))

    return watch_files(lambda: run.watched_files(workspace, path), check_toy)


@task(
    dir="The folder for the project.",
    name="The name of the language and dialect; by default the folder's.",
    chapter="The chapter to start from; by default 7.",
)
def new(_: Context, dir: str, name: str | None = None, chapter: str | None = None) -> None:
    """Write a chapter as a plain CMake project of your own."""
    from toyforge.base.workspace import open_workspace
    from toyforge.toy.generator.trees import Generator
    from toyforge.toy.new_project import write_project

    workspace = open_workspace()
    folder, number = absolute(dir), chapters_for(workspace, chapter)[-1]
    name = write_project(Generator(workspace.toy), folder, name, number)
    console.say(f"Wrote {name}, from chapter {number}. Its README.md says how to build and test it.", "green")
    console.say('For plain CMake, run `eval "$(toyforge env)"` here first.')
    print(folder)
