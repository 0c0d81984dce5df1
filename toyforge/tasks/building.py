"""Tasks that generate, build and run the compilers."""

import shlex

from invoke.context import Context

from toyforge.base import console
from toyforge.base.paths import require_buildable
from toyforge.tasks.support import chapters_for, finish, task, user_path, workspace_for
from toyforge.tasks.words import after_dashes


@task(debug="With debug information, in a tree of its own.", tool="Build toy-opt or toy-lsp-server. May be repeated.")
def build(
    _: Context,
    chapter: str | None = None,
    debug: bool = False,
    tool: list[str] | None = None,
    toolchain: str | None = None,
    container: bool = False,
    jobs: str | None = None,
) -> None:
    """Build the compilers, as build/chapterN/toyc-chN."""
    from toyforge.project.build import build as build_targets
    from toyforge.project.environment import open_environment
    from toyforge.toy.project import Toy, link_to, targets_of

    workspace = workspace_for(toolchain=toolchain, container=container, jobs=jobs)
    targets = targets_of(chapters_for(workspace, chapter) if chapter or not tool else (), tool or ())
    with open_environment(workspace) as environment:
        built = build_targets(Toy(workspace), environment, targets, debug)
    console.say(f"Built in {console.duration(built.seconds)}, with {built.compiles} compiles", "green")
    if workspace.settings.container:
        console.say(
            "These programs need the image's libraries, so they do not start on the host. "
            "Use `toyforge run FILE --container`, or start them in `toyforge shell`."
        )
    print(*(link_to(workspace, target) for target in targets), sep="\n")


@task(
    file="A .toy, .mlir or bytecode file; - is stdin.",
    chapter="The compiler to use; by default the last.",
    emit="ast, mlir, bytecode, mlir-affine, mlir-llvm, llvm or jit; by default the last that the chapter has.",
    opt="Optimize.",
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
) -> None:
    """Build a compiler and run one program; IR and values go to stdout."""
    from toyforge.toy.run import run_program

    workspace = workspace_for(toolchain=toolchain, container=container)
    finish(run_program(workspace, file, chapters_for(workspace, chapter)[-1], emit, opt, after_dashes()))


@task(output="The folder that gets chapterN/; by default build/src.")
def generate(_: Context, chapter: str | None = None, output: str | None = None) -> None:
    """Write each chapter's sources as a readable CMake project."""
    from toyforge.toy.generator.trees import Generator

    workspace = workspace_for()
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


@task(cache="Also empty the shared cache of downloads, ccache and LLVM's build folders. Toolchains stay.")
def clean(_: Context, cache: bool = False) -> None:
    """Remove what toyforge put in build/."""
    from toyforge.project.clean import clean_cache
    from toyforge.toy.clean import clean_build

    workspace = workspace_for()
    for path in clean_build(workspace):
        console.say(f"Kept {path}: it is edited, or toyforge did not make it")
    if cache:
        clean_cache(workspace)
