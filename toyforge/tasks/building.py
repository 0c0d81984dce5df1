"""Tasks that generate, build and run the compilers."""

import shlex
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from invoke.context import Context

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import absolute, require_buildable
from toyforge.project.variant import Variant
from toyforge.tasks.projects import project_to_build, toy_workspace, users_project
from toyforge.tasks.support import chapters_for, finish, task, user_path, workspace_for
from toyforge.tasks.words import after_dashes

if TYPE_CHECKING:
    from toyforge.project.model import Project

_DEBUG = "With debug information, in a tree of its own."
_KEPT_FILES_NAMED = 10


@task(
    debug=_DEBUG,
    tool="Build Toy's toy-opt or toy-lsp-server. May be repeated.",
    target="Build this CMake target, not the default ones. May be repeated.",
    profile="Say where the time went: the slowest files, the costliest headers, and what the caches saved.",
)
def build(
    _: Context,
    chapter: str | None = None,
    debug: bool = False,
    tool: list[str] | None = None,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
    target: list[str] | None = None,
    profile: bool = False,
) -> None:
    """Build the project here, or Toy's compilers as build/chapterN/toyc-chN."""
    from toyforge.project.build import build as build_targets
    from toyforge.project.environment import open_environment

    flags = {"toolchain": toolchain, "container": container, "jobs": jobs}
    project: Project | None = project_to_build(chapter or tool, **flags)
    targets = target or []
    if not project:
        project, targets = _toy_and_targets(chapter, [*(tool or ()), *targets], flags)
    project = replace(project, variant=Variant(debug))
    with open_environment(project.workspace) as environment:
        built = build_targets(project, environment, targets, profile=profile)
    console.say(f"Built in {console.duration(built.seconds)}, with {built.compiles} compiles", "green")
    if project.workspace.settings.container:
        console.say(
            "These programs need the image's libraries, so they do not start on the host. "
            "Use `toyforge run FILE --container`, or `toyforge exec --container -- PROGRAM`."
        )
    programs = project.programs(built.tree)
    for name, path in built.outputs.items():
        print(programs.get(name, path))
    if built.profile:
        from toyforge.tasks.speed import print_profile

        print_profile(built.profile, project.workspace.root)


def _toy_and_targets(chapter: str | None, names: list[str], flags: dict[str, Any]) -> tuple["Project", list[str]]:
    """Return Toy, and the targets for a chapter and these programs; with neither, all chapters."""
    from toyforge.tutorial.generator.catalog import load_catalog
    from toyforge.tutorial.project import Toy, opt_target, targets_of

    workspace = toy_workspace(**flags)
    catalog = load_catalog(workspace.toy)
    compilers = [name for name in names if name in targets_of(list(catalog.chapters))]
    chapters = chapters_for(workspace, chapter) if chapter or not names else ()
    targets = [*compilers, *targets_of(chapters, [name for name in names if name not in compilers])]
    opt = opt_target(catalog, chapters[-1]) if chapter else "toy-opt"
    return Toy(workspace), [opt if target == "toy-opt" else target for target in targets]


@task(debug=_DEBUG, build="Do not build first.", rest="The command, and its arguments.")
def exec_(
    _: Context, debug: bool = False, build: bool = True, toolchain: str | None = None, container: bool = False
) -> None:
    """Build, then run a command with the toolchain and the built programs on PATH."""
    from toyforge.project.execute import execute

    if not after_dashes():
        raise UsageError("exec needs a command after `--`", "For example: `toyforge exec -- mlir-opt --version`")
    flags = {"toolchain": toolchain, "container": container}
    project: Project | None = users_project(False, **flags)
    targets: list[str] = []
    if not project:
        project, targets = _toy_and_targets(None, [], flags)
    finish(execute(replace(project, variant=Variant(debug)), after_dashes(), targets if build else None))


@task(
    file="A .toy, .mlir or bytecode file; - is stdin.",
    chapter="Toy's compiler to use; by default 7.",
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
) -> None:
    """Build a compiler and run one program; IR and values go to stdout."""
    if project := users_project(chapter, toolchain=toolchain, container=container):
        from toyforge.project.run import run_file

        return finish(run_file(replace(project, variant=Variant(debug)), file, emit, opt, after_dashes()))
    from toyforge.tutorial.run import run_program

    workspace = toy_workspace(toolchain=toolchain, container=container)
    return finish(run_program(workspace, file, chapters_for(workspace, chapter)[-1], emit, opt, after_dashes(), debug))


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
    for path in compile_program(toy_workspace(toolchain=toolchain, container=container), request):
        print(path)


@task(
    op="One of Toy's operations, such as transpose.",
    chapter="As this chapter has it; by default 7.",
    show="decls for its class, defs for the class's code, or doc for its page; by default decls.",
)
def tblgen(_: Context, op: str, chapter: str | None = None, show: str = "decls", toolchain: str | None = None) -> None:
    """Print what mlir-tblgen generates for one of Toy's operations."""
    from toyforge.tutorial.tablegen import generated_for

    workspace = toy_workspace(toolchain=toolchain)
    print(generated_for(workspace, op, chapters_for(workspace, chapter)[-1], show), end="")


@task(output="The folder that gets chapterN/; by default build/src.")
def generate(_: Context, chapter: str | None = None, output: str | None = None) -> None:
    """Write each of Toy's chapters as a readable CMake project."""
    from toyforge.tutorial.generator.trees import Generator

    workspace = toy_workspace()
    folder = user_path(output) or workspace.build / "src"
    require_buildable(folder, "the folder", "Choose another --output.")
    generator = Generator(workspace.toy)
    for number in chapters_for(workspace, chapter):
        generator.write_project(number, folder)
        print(folder / f"chapter{number}")


@task()
def env(_: Context, toolchain: str | None = None) -> None:
    """Print shell exports for plain CMake: eval "$(./inv env)"."""
    from toyforge.project.environment import shell_environment

    for name, value in shell_environment(workspace_for(toolchain=toolchain)).items():
        print(f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}")


@task(cache="Also empty the shared cache of downloads, compiles and LLVM's build folders. Toolchains stay.")
def clean(_: Context, cache: bool = False) -> None:
    """Remove what toyforge put in build/."""
    from toyforge.project.clean import clean_cache
    from toyforge.tutorial.clean import clean_build

    workspace = workspace_for()
    kept = clean_build(workspace)
    for path in kept if len(kept) <= _KEPT_FILES_NAMED else [f"{len(kept)} files in {workspace.build}"]:
        console.say(f"Kept {path}: edited, or not made by toyforge")
    if cache:
        clean_cache(workspace)
