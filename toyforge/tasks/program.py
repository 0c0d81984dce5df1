"""The namespace of all tasks, and the `toyforge` program around it."""

import gc
import sys
from pathlib import Path

from invoke.collection import Collection
from invoke.config import Config
from invoke.exceptions import Exit, ParseError
from invoke.program import Program

from toyforge import __version__
from toyforge.base import console
from toyforge.base.errors import UsageError, suggest
from toyforge.tasks import (  # noqa: F401 - importing a module declares its tasks
    building,
    chapters,
    completion,
    container,
    development,
    doctor,
    examples,
    exercises,
    grading,
    llvm_build,
    pins,
    running,
    speed,
    testing,
    toolchains,
)
from toyforge.tasks.command_line import DEFINITIONS, HELP_FLAGS, TASKS, after_dashes, with_definitions_apart

_EVERYDAY = ("build", "test", "run", "test-examples", "shell", "explore", "doctor")

namespace = Collection(*TASKS.values())


class _NoConfig(Config):
    """No task uses Invoke's settings, so a ~/.invoke.yaml that is meant for other projects is not even read."""

    def load_base_conf_files(self) -> None:
        pass

    def load_runtime(self, merge: bool = True) -> None:
        pass

    def load_shell_env(self) -> None:
        pass


class _Program(Program):
    def parse_core(self, argv: list[str] | None) -> None:
        try:
            super().parse_core(argv)
        except ParseError as error:
            raise _wrong_call(UsageError(str(error), "`toyforge --help` lists the tasks.")) from None

    def parse_core_args(self) -> None:
        super().parse_core_args()
        if shell := self.args["print-completion-script"].value:
            print(completion.script_for(shell), end="")
            raise Exit

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            name = next(iter(self.core.unparsed), "")
            _require_task(name)
            raise _wrong_call(UsageError(str(error), f"`toyforge {name} --help` lists its options.")) from None
        if isinstance(self.args.help.value, str):
            _require_task(self.args.help.value)
        # While a task still lacks its file or name, Invoke takes any word for it.
        for context in self.tasks:
            if any(argument.value in HELP_FLAGS for argument in context.positional_args):
                self.args.help.value = context.name

    def print_task_help(self, name: str) -> None:
        context = self.parser.contexts[name]
        needed = [argument.names[0].upper() for argument in context.positional_args]
        rest, optional_word = namespace[name].rest, namespace[name].optional_word
        needed = [f"[{optional_word.upper()}]"] if optional_word else needed
        print("Usage:", self.binary, name, *needed, "[OPTIONS] [-- WORD...]" if rest else "[OPTIONS]")
        print(f"\n{namespace[name].__doc__}\n")
        for option in context.args.values():
            word = option.names[0]
            flag = f"--{'no-' * (option.default is True)}{word}{' VALUE' * option.takes_value}"
            flag = "-DNAME=VALUE" if word == DEFINITIONS else flag
            print(f"  {word.upper() if option.positional or word == optional_word else flag:20} {option.help}")
        if rest:
            print(f"  {'-- WORD...':20} {rest}")

    def no_tasks_given(self) -> None:
        if after_dashes():
            raise _wrong_call(UsageError("a task's name must come before `--`", "`toyforge --help` lists the tasks."))
        super().no_tasks_given()

    def print_help(self) -> None:
        print(f"Usage: {self.binary} TASK [OPTIONS]\n       {self.binary} TASK --help\n")
        others = sorted(set(namespace.task_names) - set(_EVERYDAY))
        for title, names in (("Everyday tasks", _EVERYDAY), ("Other tasks", others)):
            print(f"{title}:")
            for name in names:
                print(f"  {name:18} {(namespace[name].__doc__ or '').splitlines()[0]}")
            print()


def _require_task(name: str) -> None:
    if name not in namespace.task_names:
        raise _wrong_call(UsageError(f"there is no task {name}", suggest(name, namespace.task_names))) from None


def _wrong_call(error: UsageError) -> Exit:
    """Invoke's own status for a wrong call is 1, the same as for failed work."""
    console.report(error)
    return Exit(code=error.exit_code)


@console.exit_on_failure()
def main() -> None:
    # What is imported by now lives to the end. Not scanning it for garbage saves a seventh of a no-op build.
    gc.freeze()
    try:
        Path.cwd()
    except FileNotFoundError:
        raise UsageError("the current folder has been removed", "Change to one that exists.") from None
    # Invoke joins the words after `--`, and so loses an empty last one.
    if sys.argv[1:3] == ["--complete", "--"]:
        sys.stdout.writelines(f"{word}\n" for word in completion.candidates(namespace, sys.argv[4:]))
        return
    sys.argv[1:] = with_definitions_apart(sys.argv[1:])
    program = _Program(
        version=__version__,
        namespace=namespace,
        name="toyforge",
        binary=console.program_name(),
        binary_names=["toyforge"],
        config_class=_NoConfig,
    )
    program.run(["toyforge", *sys.argv[1:]])
