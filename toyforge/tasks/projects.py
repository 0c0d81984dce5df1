"""Opens the project that a task acts on. This is the one place that asks whether that is Toy or the user's."""

from typing import TYPE_CHECKING

from toyforge.base import console
from toyforge.project.variant import Variant
from toyforge.tasks.command_line import whole_number

if TYPE_CHECKING:
    from toyforge.base.workspace import Workspace
    from toyforge.project.model import Project
    from toyforge.tutorial.project import Toy


def project_here(
    chapter: str | None = None, debug: bool = False, *, means_toy: bool = False, strict: bool = False, **flags: object
) -> "Project":
    """Return the project around the current folder, or Toy if there is none or an option such as --chapter means it.

    `strict` is for a task whose success would be taken for that of whatever is here. It refuses to fall back on Toy
    inside a project that toyforge cannot build. `flags` override the settings of the same names.
    """
    from toyforge.base.workspace import open_project, require_no_other_project

    if not (chapter or means_toy):
        if workspace := open_project(**_given(flags)):
            from toyforge.project.cmake_project import CMakeProject

            return CMakeProject(workspace, variant=Variant(debug))
        if strict:
            require_no_other_project()
    return open_toy(chapter, debug, **flags)


def open_toy(chapter: str | None = None, debug: bool = False, **flags: object) -> "Toy":
    """Inside another project, say that it is Toy that is meant."""
    from toyforge.base.workspace import find_project, open_workspace
    from toyforge.tutorial.project import Toy

    toy = Toy(open_workspace(**_given(flags)), whole_number("--chapter", chapter), variant=Variant(debug))
    if project := find_project():
        console.say(f"This acts on the Toy tutorial, not on the project in {project}")
    if chapter:
        toy.catalog.choose(toy.chapter)
    return toy


def workspace_for(**flags: object) -> "Workspace":
    """Return the folders and settings of the project here, for a task that builds none."""
    from toyforge.base.workspace import open_project, open_workspace

    return open_project(**_given(flags)) or open_workspace(**_given(flags))


def _given(flags: dict[str, object]) -> dict[str, object]:
    """A switch that is off was not given, so it leaves its setting alone."""
    return {name: None if value is False else value for name, value in flags.items()}
