"""Tasks that take a user's file or command through what a project builds."""

import sys
from typing import TYPE_CHECKING

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute
from toyforge.tasks.command_line import after_dashes, user_path
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import open_toy, project_here, variant_of
from toyforge.tasks.render import print_diff
from toyforge.tasks.results import print_summary

if TYPE_CHECKING:
    from toyforge.project.model import Project

_LAST_CHAPTER = "Toy's compiler to use; by default 7."


@task(
    file="A .toy, .mlir or bytecode file; - is stdin.",
    chapter=_LAST_CHAPTER,
    emit="A stage, such as ast, mlir, mlir-affine or llvm; by default jit, or the last that the chapter has.",
    opt="Optimize.",
    debug="Build with debug information, and print the command that starts gdb.",
    rest="More flags for the compiler, such as -mlir-print-debuginfo.",
)
def run(
    _: Context,
    file: str,
    chapter: str | None = None,
    emit: str | None = None,
    opt: bool = False,
    toolchain: str | None = None,
    container: bool = False,
    debug: bool = False,
    sanitize: str | None = None,
) -> None:
    """Build a compiler and run one program; IR and values go to stdout."""
    from toyforge.project.finding.search import with_fitting_llvm
    from toyforge.project.run import run_file

    project = project_here(chapter, variant_of(debug, sanitize), toolchain=toolchain, container=container)
    finish(with_fitting_llvm(project, lambda chosen: run_file(chosen, file, emit, opt, after_dashes())))


@task(build="Do not build first.", rest="The command, and its arguments.")
def exec_(
    _: Context,
    debug: bool = False,
    build: bool = True,
    toolchain: str | None = None,
    container: bool = False,
    sanitize: str | None = None,
) -> None:
    """Build, then run a command with the toolchain and the built programs on PATH."""
    from toyforge.project.finding.search import with_fitting_llvm
    from toyforge.project.run import run_command

    if not after_dashes():
        raise UsageError("exec needs a command after `--`", "For example: `toyforge exec -- mlir-opt --version`")
    project = project_here(variant=variant_of(debug, sanitize), toolchain=toolchain, container=container)
    finish(with_fitting_llvm(project, lambda chosen: run_command(chosen, after_dashes(), build)))


@task(
    optional_word="file",
    file="A script; without one, Python's prompt.",
    rest="More arguments for Python, or for the script.",
)
def python(_: Context, file: str | None = None, toolchain: str | None = None, container: bool = False) -> None:
    """Run Python with the package `mlir`, and with a project's own bindings."""
    from toyforge.project.driver import require_file
    from toyforge.project.finding.search import with_fitting_llvm
    from toyforge.project.run import run_command

    argv = ["python3", *([str(require_file(file))] if file else []), *after_dashes()]
    project = project_here(toolchain=toolchain, container=container)
    builds_first = not project.is_self_contained
    finish(with_fitting_llvm(project, lambda chosen: run_command(chosen, argv, builds_first, wants_mlir=True)))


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
    from toyforge.explore.recording import explore_file
    from toyforge.explore.source import require_source
    from toyforge.project.finding.search import with_fitting_llvm

    passes = Pipeline(pipeline, after_dashes()) if pipeline or after_dashes() else None
    if passes and not opt:
        raise UsageError("--no-opt is for a compiler's own passes, and does not go with those that you name")
    if path := user_path(output):
        page.require_replaceable(path)
    project = project_here(chapter, toolchain=toolchain, container=container)
    source = require_source(file)
    trace = with_fitting_llvm(project, lambda chosen: explore_file(chosen, source, opt, passes))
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


@task(
    file="IR as text or bytecode, a crash reproducer of MLIR's, or a program for the project's driver.",
    output="The new file for the result, which is a lit test.",
    pipeline="The passes that fail, as for `explore`. A crash reproducer has its own.",
    interesting="A shell command that succeeds on the file, which it gets as $1, {} or its last word.",
    chapter=_LAST_CHAPTER,
    rest="Flags for the tool: passes such as --canonicalize, or others beside --pipeline.",
)
def reduce(
    _: Context,
    file: str,
    output: str | None = None,
    pipeline: str | None = None,
    interesting: str | None = None,
    chapter: str | None = None,
    sanitize: str | None = None,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
) -> None:
    """Shrink a file and its passes while the same crash or error stays."""
    from toyforge.project.driver import require_file
    from toyforge.project.finding.search import with_fitting_llvm
    from toyforge.reduce.session import Request, reduce_file

    if not output:
        raise UsageError("reduce needs --output", "For example: `toyforge reduce crash.mlir --output small.mlir`")
    request = Request(require_file(file), absolute(output), pipeline, after_dashes(), interesting)
    if request.output.exists():
        raise UsageError(f"{request.output} exists", "Remove it, or choose another --output.")
    project = project_here(chapter, variant_of(False, sanitize), toolchain=toolchain, container=container, jobs=jobs)
    with_fitting_llvm(project, lambda chosen: reduce_file(chosen, request))
    print(request.output)


@task(
    optional_word="file",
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
    from toyforge.project.finding.search import with_fitting_llvm
    from toyforge.project.run import run_file
    from toyforge.project.testing.selection import Selection
    from toyforge.project.watch import watch_files

    words = after_dashes()
    if not file and (emit or opt or words):
        raise UsageError("--emit, --opt and words after `--` go with a FILE", "Without one, the tests are run.")
    files = [require_file(file)] if file else []
    project = project_here(chapter, strict=not file, toolchain=toolchain, container=container).watched_part()

    def check(chosen: "Project") -> None:
        if file:
            run_file(chosen, file, emit, opt, words)
        else:
            print_summary(chosen.run_tests(Selection()))

    watch_files(lambda: [*project.watched_files(), *files], lambda: with_fitting_llvm(project, check))


@task(
    file="A .toy or .mlir file.",
    output="The executable or, with --export, the shared library. A header of the same name goes beside that.",
    export="A function and its parameters' shapes, as in 'f(2x3,3x4)'. May be repeated.",
    cpu="A processor's name, or native; by default any of this machine's kind.",
    gpu="cuda, for a program that computes on an NVIDIA GPU.",
    rest="More flags for the compiler, such as -schedule FILE or -arch sm_90.",
)
def compile_(
    _: Context,
    file: str,
    output: str | None = None,
    export: list[str] | None = None,
    cpu: str | None = None,
    gpu: str | None = None,
    toolchain: str | None = None,
    container: bool = False,
) -> None:
    """Compile a Toy program to an executable, or its functions to a library for C and NumPy."""
    from toyforge.tutorial.compiling import Request, compile_program

    if not output:
        raise UsageError("compile needs --output", "For example: `toyforge compile program.toy --output program`")
    request = Request(file, absolute(output), export or [], cpu, gpu, after_dashes())
    for path in compile_program(open_toy(toolchain=toolchain, container=container), request):
        print(path)
