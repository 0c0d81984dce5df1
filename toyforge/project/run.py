"""Builds a project, and then runs a file through its driver, or the user's own command."""

import os
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ToolchainError
from toyforge.project import crashes, parts
from toyforge.project.bindings import imports_mlir, python_setup
from toyforge.project.build import build
from toyforge.project.driver import input_file, mounts_for
from toyforge.project.environment import for_built_programs, for_users_commands, open_environment
from toyforge.project.model import Project
from toyforge.project.plugins import advice_after_failure
from toyforge.project.shell import text_of_script
from toyforge.toolchain.parts import kinds

_WITHOUT_THE_PACKAGE = "It needs all of MLIR's libraries, as `--toolchain prebuilt` has them. See docs/parts.md."
# Only a shell knows the container's own PATH.
_WITH_MORE_PATH = ("/bin/sh", "-c", 'PATH="$1$PATH" && shift && exec "$@"', "toyforge")


def run_file(project: Project, file: str, stage: str | None, optimize: bool, more_flags: Sequence[str]) -> int:
    """Return the driver's exit status."""
    project.require_stage(stage, optimize)
    with open_environment(project, mounts_for(file)) as environment:
        file, folder = input_file(file, environment.mounted_root)
        driver = project.build_driver(environment)
        argv = driver.argv(file, stage, optimize, more_flags)
        if project.variant.debug:
            gdb = shlex.join(crashes.gdb_argv(project, ["--args", *argv]))
            start = f"{console.program_name()} exec --container --no-build -- " if environment.in_container else ""
            console.say(f"To run this under gdb: {start}{gdb}")
        status = environment.executor.attach(for_built_programs(project, environment).command(*argv, cwd=folder))
    if crashes.is_crash(status):
        crashes.advise(project, argv)
    elif status and (advice := advice_after_failure(driver, more_flags)):
        console.say(advice)
    return status


def run_command(project: Project, argv: Sequence[str], builds_first: bool, wants_mlir: bool = False) -> int:
    """Return the exit status of a command that has the toolchain and the project's programs on its PATH.

    Its Python can import the project's bindings. It can import `mlir` if a script does that, or with `wants_mlir`.
    """
    here = Path.cwd()
    with open_environment(project, [here]) as opened:
        environment = opened.with_variables(
            build(project, opened, project.targets_for_command(argv)).variables if builds_first else {}
        )
        tree = project.tree(environment)
        texts = [*argv, *(text_of_script(here / word) for word in argv if word.endswith((".py", ".sh")))]
        parts.provide_mentioned(project, environment, texts)
        if Path(argv[0]).name in ("lit", "llvm-lit"):
            parts.provide_if_used(project, environment, kinds.RUNTIME)
        programs, supply = list(project.programs(tree).values()), parts.supply_for(project, environment)
        if python := python_setup(supply, tree, wants_mlir or imports_mlir(texts)):
            environment = python.applied_to(environment)
            programs.append(python.interpreter)
        elif wants_mlir:
            raise ToolchainError(f"the package mlir cannot be made for {environment.toolchain}", _WITHOUT_THE_PACKAGE)
        lit = ("env", f"TOY_LIT_SOURCE={project.source}", f"TOY_LIT_TREE={tree}")
        users = for_users_commands(for_built_programs(project, environment))
        whole = with_programs_on_path(programs, crashes.gdb_argv(project, argv[1:]) if argv[0] == "gdb" else argv)
        status = users.executor.attach(users.command(*lit, *whole, cwd=here))
    if crashes.is_crash(status) and (Path(argv[0]).name in project.programs(tree) or argv[0] == "mlir-opt"):
        crashes.advise(project, argv)
    return status


def with_programs_on_path(programs: Iterable[Path], argv: Sequence[str | Path]) -> list[str | Path]:
    folders = dict.fromkeys(f"{program.parent}{os.pathsep}" for program in programs)
    return [*_WITH_MORE_PATH, "".join(folders), *argv]
