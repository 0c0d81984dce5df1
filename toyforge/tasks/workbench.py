"""Tasks for seeing into the compilers, and for starting one's own."""

import sys

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute
from toyforge.tasks.projects import project_to_build, toy_workspace, users_project
from toyforge.tasks.render import print_diff
from toyforge.tasks.results import print_summary
from toyforge.tasks.support import chapters_for, finish, task, user_path
from toyforge.tasks.words import after_dashes

_LAST_CHAPTER = "Toy's compiler to use; by default 7."


@task(
    file="A program, or IR as text or bytecode.",
    output="Write an HTML page here.",
    chapter=_LAST_CHAPTER,
    opt="Do not optimize.",
    pipeline="Run these passes in an opt tool, such as 'func.func(cse),inline'.",
    rest="Flags for the opt tool: passes such as --canonicalize, or others beside --pipeline.",
)
def explore(
    _: Context,
    file: str,
    output: str | None = None,
    chapter: str | None = None,
    opt: bool = True,
    toolchain: str | None = None,
    container: bool = False,
    pipeline: str | None = None,
) -> None:
    """Show what each pass does to a program, in the terminal or as a page."""
    from toyforge.explore import page, terminal
    from toyforge.explore.pipeline import Pipeline
    from toyforge.explore.source import require_source
    from toyforge.project.run import explore_file
    from toyforge.tutorial import explore as toy

    passes = Pipeline(pipeline, after_dashes()) if pipeline or after_dashes() else None
    if passes and not opt:
        raise UsageError("--no-opt is for a compiler's own passes, and does not go with those that you name")
    if path := user_path(output):
        page.require_replaceable(path)
    if project := users_project(chapter, toolchain=toolchain, container=container):
        trace = explore_file(project, require_source(file), opt, passes)
    else:
        workspace = toy_workspace(toolchain=toolchain, container=container)
        number = chapters_for(workspace, chapter)[-1]
        if passes:
            trace = toy.explore_pipeline(workspace, require_source(file), passes, number if chapter else None)
        else:
            trace = toy.explore(workspace, require_source(file), number, opt)
    if path:
        page.write_page(path, trace)
        print(path)
    else:
        print_diff("\n".join(terminal.diff_lines(trace)))
    sys.stdout.flush()
    for message in trace.messages:
        console.say(message.text)
    if failed := trace.failed_step:
        console.say(f"Stopped in {failed.title}" + (f", on {failed.scope}" if failed.scope else ""))
    finish(bool(trace.error))


@task(chapter="The chapter whose additions to show.", summary="Only list the files.")
def diff(_: Context, chapter: str, summary: bool = False) -> None:
    """Show what a chapter adds to the one before, by feature."""
    from toyforge.tutorial.chapter_diff import chapter_diff
    from toyforge.tutorial.generator.trees import Generator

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
    from toyforge.project.testing.run import run_tests
    from toyforge.project.testing.selection import Selection
    from toyforge.project.watch import watch_files
    from toyforge.tasks.examples import print_verdicts
    from toyforge.tutorial import run
    from toyforge.tutorial.examples.check import as_run, check_examples

    words = after_dashes()
    if not file and (emit or opt or words):
        raise UsageError("--emit, --opt and words after `--` go with --file", "Without it, the tests are run.")
    path = require_file(file) if file else None
    if project := (users_project if file else project_to_build)(chapter, toolchain=toolchain, container=container):

        def check_project() -> None:
            if file:
                run_file(project, file, emit, opt, words)
            else:
                print_summary(run_tests(project, Selection()))

        return watch_files(lambda: [*project.watched_files(), *([path] if path else [])], check_project)
    workspace = toy_workspace(toolchain=toolchain, container=container)
    number = chapters_for(workspace, chapter)[-1]

    def check_toy() -> None:
        if file:
            run.run_program(workspace, file, number, emit, opt, words)
        else:
            verdicts = check_examples(workspace, [number])
            print_verdicts(verdicts)
            print_summary(as_run(verdicts), names_failures=False)

    return watch_files(lambda: run.watched_files(workspace, path), check_toy)


@task(
    dir="The folder for the project.",
    name="The name of the language and dialect; by default the folder's.",
    chapter="The chapter to start from; by default 7.",
)
def new(_: Context, dir: str, name: str | None = None, chapter: str | None = None) -> None:
    """Write a chapter as a plain CMake project of your own."""
    from toyforge.base.workspace import open_workspace
    from toyforge.tutorial.generator.trees import Generator
    from toyforge.tutorial.new_project import write_project

    workspace = open_workspace()
    folder, number = absolute(dir), chapters_for(workspace, chapter)[-1]
    name = write_project(Generator(workspace.toy), folder, name, number)
    console.say(f"Wrote {name}, from chapter {number}. Its README.md says how to build and test it.", "green")
    console.say('For plain CMake, run `eval "$(toyforge env)"` here first.')
    print(folder)
