"""Tasks that build a project, and that remove what was built."""

import shlex

from invoke.context import Context

from toyforge.base import console
from toyforge.tasks.declaration import finish, task
from toyforge.tasks.projects import project_here, variant_of
from toyforge.tasks.render import print_table, styled
from toyforge.tasks.speed import print_profile

_KEPT_FILES_NAMED = 10


@task(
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
    sanitize: str | None = None,
) -> None:
    """Build the project here, or Toy's compilers as build/chapterN/toyc-chN."""
    from toyforge.project.build import build_in_own_environment
    from toyforge.project.finding.search import with_fitting_llvm

    project = project_here(
        chapter,
        variant_of(debug, sanitize),
        means_toy=bool(tool),
        strict=True,
        toolchain=toolchain,
        container=container,
        jobs=jobs,
    )
    targets = project.targets([*(tool or ()), *(target or ())])
    built = with_fitting_llvm(project, lambda chosen: build_in_own_environment(chosen, targets, profile))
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
        print_profile(built.profile, project.workspace.root)


@task(container="Do the second build in the container.")
def reproduce(_: Context, chapter: str | None = None, toolchain: str | None = None, container: bool = False) -> None:
    """Build twice under different conditions, and compare the binaries."""
    from toyforge.project.reproduce import build_twice

    comparisons = build_twice(project_here(chapter, strict=True, toolchain=toolchain, container=container))
    identical = styled("identical", "green")
    print_table(
        ("program", "SHA-256", "second build"),
        (
            (
                each.program,
                each.sha256[:16],
                styled(f"differs: {each.difference}", "red") if each.difference else identical,
            )
            for each in comparisons
        ),
    )
    finish(any(each.difference for each in comparisons))


@task()
def env(_: Context, toolchain: str | None = None) -> None:
    """Print shell exports for plain CMake: eval "$(./inv env)"."""
    from toyforge.project.environment import shell_environment

    for name, value in shell_environment(project_here(toolchain=toolchain)).items():
        print(f"unset {name}" if value is None else f"export {name}={shlex.quote(value)}")


@task(cache="Also empty the shared cache of downloads, compiles, parts and LLVM's build folders. Toolchains stay.")
def clean(_: Context, cache: bool = False) -> None:
    """Remove what toyforge put in build/."""
    from toyforge.project.clean import clean_cache
    from toyforge.tutorial.clean import clean_build

    workspace = project_here().workspace
    kept = clean_build(workspace.build)
    for path in kept if len(kept) <= _KEPT_FILES_NAMED else [f"{len(kept)} files in {workspace.build}"]:
        console.say(f"Kept {path}: edited, or not made by toyforge")
    if cache:
        clean_cache(workspace.cache)
