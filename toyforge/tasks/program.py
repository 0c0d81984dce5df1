"""The namespace of all tasks, and the `toyforge` program around it."""

import sys

from invoke.collection import Collection
from invoke.exceptions import Exit, ParseError
from invoke.program import Program
from invoke.tasks import Task

from toyforge import __version__
from toyforge.base import console
from toyforge.base.errors import UsageError, suggest
from toyforge.tasks import building, container, examples, llvm, proving, toolchains, upkeep, workbench

_MODULES = (building, container, examples, llvm, proving, toolchains, upkeep, workbench)
_EVERYDAY = ("build", "run", "test-examples", "shell", "explore", "doctor")

namespace = Collection(*(each for module in _MODULES for each in vars(module).values() if isinstance(each, Task)))


class _Program(Program):
    def parse_core(self, argv: list[str] | None) -> None:
        try:
            super().parse_core(argv)
        except ParseError as error:
            raise _wrong_call(UsageError(str(error), "`toyforge --help` lists the tasks.")) from None

    def parse_tasks(self) -> None:
        try:
            super().parse_tasks()
        except ParseError as error:
            name = next(iter(self.core.unparsed), "")
            if name not in namespace.task_names:
                raise _wrong_call(UsageError(f"there is no task {name}", suggest(name, namespace.task_names))) from None
            raise _wrong_call(UsageError(str(error), f"`toyforge {name} --help` lists its options.")) from None

    def print_help(self) -> None:
        print(f"Usage: {self.binary} TASK [OPTIONS]\n       {self.binary} TASK --help\n")
        others = sorted(set(namespace.task_names) - set(_EVERYDAY))
        for title, names in (("Everyday tasks", _EVERYDAY), ("Other tasks", others)):
            print(f"{title}:")
            for name in names:
                print(f"  {name:18} {(namespace[name].__doc__ or '').splitlines()[0]}")
            print()


def _wrong_call(error: UsageError) -> Exit:
    """Invoke's own status for a wrong call is 1, the same as for failed work."""
    console.report(error)
    return Exit(code=error.exit_code)


def main() -> None:
    program = _Program(
        version=__version__, namespace=namespace, name="toyforge", binary="toyforge", binary_names=["toyforge"]
    )
    program.run(["toyforge", *sys.argv[1:]])
