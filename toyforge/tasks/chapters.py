"""Tasks for reading Toy's chapters, and for starting a project from one."""

from invoke.context import Context

from toyforge.base import console
from toyforge.base.paths import absolute, require_buildable
from toyforge.tasks.command_line import user_path
from toyforge.tasks.declaration import task
from toyforge.tasks.projects import open_toy
from toyforge.tasks.render import print_diff


@task(
    op="One of Toy's operations, such as transpose.",
    chapter="As this chapter has it; by default 7.",
    show="decls for its class, defs for the class's code, or doc for its page; by default decls.",
)
def tblgen(_: Context, op: str, chapter: str | None = None, show: str = "decls", toolchain: str | None = None) -> None:
    """Print what mlir-tblgen generates for one of Toy's operations."""
    from toyforge.tutorial.tablegen import generated_for

    print(generated_for(open_toy(chapter, toolchain=toolchain), op, show), end="")


@task(output="The folder that gets chapterN/; by default build/src.")
def generate(_: Context, chapter: str | None = None, output: str | None = None) -> None:
    """Write each of Toy's chapters as a readable CMake project."""
    from toyforge.tutorial.generator.trees import Generator

    toy = open_toy(chapter)
    folder = user_path(output) or toy.workspace.build / "src"
    require_buildable(folder, "the folder", "Choose another --output.")
    generator = Generator(toy.folder)
    for number in toy.chapters:
        generator.write_project(number, folder)
        print(folder / f"chapter{number}")


@task(chapter="The chapter whose additions to show.", summary="Only list the files.")
def diff(_: Context, chapter: str, summary: bool = False) -> None:
    """Show what a chapter adds to the one before, by feature."""
    from toyforge.tutorial.chapter_diff import chapter_diff
    from toyforge.tutorial.generator.trees import Generator

    toy = open_toy(chapter)
    print_diff("\n".join(chapter_diff(Generator(toy.folder), toy.last_chapter, summary)))


@task(
    dir="The folder for the project.",
    name="The name of the language and dialect; by default the folder's.",
    chapter="The chapter to start from; by default 7.",
    python="Also write Python bindings for the dialect, and a test that uses them.",
)
def new(_: Context, dir: str, name: str | None = None, chapter: str | None = None, python: bool = False) -> None:
    """Write a chapter as a plain CMake project of your own."""
    from toyforge.tutorial.generator.trees import Generator
    from toyforge.tutorial.new_project import write_project

    toy = open_toy(chapter, is_quiet=True)
    folder, number = absolute(dir), toy.last_chapter
    name = write_project(Generator(toy.folder), folder, name, number, python)
    console.say(f"Wrote {name}, from chapter {number}. Its README.md says how to build and test it.", "green")
    console.say('For plain CMake, run `eval "$(toyforge env)"` here first.')
    print(folder)
