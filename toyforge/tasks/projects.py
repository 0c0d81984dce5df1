"""Opens the project that a task acts on. This is the one place that asks whether that is Toy or the user's."""

from typing import TYPE_CHECKING

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.project.variant import Variant, sanitizers_in
from toyforge.tasks.command_line import cmake_definitions, whole_number

if TYPE_CHECKING:
    from toyforge.project.cmake_project import CMakeProject
    from toyforge.project.discovery import Surroundings
    from toyforge.project.model import Project
    from toyforge.tutorial.project import Toy

_USUAL = Variant()


def variant_of(debug: bool, sanitize: str | None, coverage: bool = False) -> Variant:
    return Variant(debug, sanitizers_in(sanitize), coverage)


def project_here(
    chapter: str | None = None,
    variant: Variant = _USUAL,
    *,
    means_toy: bool = False,
    strict: bool = False,
    **flags: object,
) -> "Project":
    """Return the project around the current folder, or Toy if there is none or an option such as --chapter means it.

    `strict` is for a task whose success would be taken for that of whatever is here. It refuses to fall back on Toy
    inside a project that toyforge cannot build. `flags` override the settings of the same names.
    """
    from toyforge.project.discovery import Surroundings

    around = Surroundings()
    if not (chapter or means_toy):
        if around.project_root:
            from toyforge.project.cmake_project import CMakeProject

            workspace = around.project_workspace(around.project_root, _given(flags))
            return _with_definitions(CMakeProject(workspace, variant=variant))
        if strict:
            around.require_no_unbuildable_project()
    if cmake_definitions():
        raise UsageError("-D is for a CMake project of your own, and has no effect on Toy", "Leave it out.")
    return _toy_in(around, chapter, variant, flags)


def open_toy(
    chapter: str | None = None, variant: Variant = _USUAL, *, is_quiet: bool = False, **flags: object
) -> "Toy":
    """Return Toy, for a task that is about nothing else."""
    from toyforge.project.discovery import Surroundings

    return _toy_in(Surroundings(), chapter, variant, flags, is_quiet)


def _with_definitions(project: "CMakeProject") -> "CMakeProject":
    from msgspec.structs import replace

    if not (definitions := cmake_definitions()):
        return project
    return project.with_settings(
        project=replace(project.settings, cmake_args=(*project.settings.cmake_args, *definitions))
    )


def _toy_in(
    around: "Surroundings", chapter: str | None, variant: Variant, flags: dict[str, object], is_quiet: bool = False
) -> "Toy":
    from toyforge.tutorial.project import Toy

    toy = Toy(around.own_workspace(_given(flags)), whole_number("--chapter", chapter), variant=variant)
    if not is_quiet and around.project_root:
        console.say(f"This acts on the Toy tutorial, not on the project in {around.project_root}")
    if chapter:
        toy.catalog.choose(toy.chapter)
    return toy


def _given(flags: dict[str, object]) -> dict[str, object]:
    """A switch that is off was not given, so it leaves its setting alone."""
    return {name: None if value is False else value for name, value in flags.items()}
