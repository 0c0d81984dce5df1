"""Shell completion. Invoke's own offers task names in place of files, and knows no option's values."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from invoke.collection import Collection

from toyforge.base.errors import UsageError, suggest
from toyforge.base.locations import IS_INSTALLED
from toyforge.tasks.projects import open_toy, project_here

_SHELLS = ("bash", "fish", "zsh")
_NAME_A_TOOLCHAIN = tuple(f"toolchain-{verb}" for verb in ("export", "install", "lock", "remove", "use", "verify"))


def script_for(shell: str) -> str:
    if shell not in _SHELLS:
        raise UsageError(f"there is no completion for {shell}", suggest(shell, _SHELLS))
    return Path(__file__).with_name(f"script.{shell}").read_text(encoding="utf-8")


def candidates(namespace: Collection, words: Sequence[str]) -> list[str]:
    """`words` follow the program's name, and end with the one being typed. With no answer, the shell offers files."""
    *before, typed = words or [""]
    contexts = {context.name: context for context in namespace.to_contexts()}
    task = next((word for word in before if word in contexts), None)
    choices: Iterable[str] = ()
    if task is None:
        choices = ("--help", "--print-completion-script", "--version") if typed[:1] == "-" else namespace.task_names
        choices = _SHELLS if before[-1:] == ["--print-completion-script"] else choices
    elif typed.startswith("-"):
        choices = ("--help", *contexts[task].flag_names())
    else:
        choices = _values(task, before[-1])
    return sorted(choice for choice in choices if choice.startswith(typed))


def _values(task: str, previous: str) -> Iterable[str]:
    from toyforge.project.toolchains import resolver_for
    from toyforge.toolchain.inventory import list_toolchains
    from toyforge.tutorial import stages, targets
    from toyforge.tutorial.examples.cases import examples_in
    from toyforge.tutorial.exercises.catalog import list_exercises

    if previous == "--chapter":
        return map(str, open_toy(is_quiet=True).catalog.chapters)
    if previous == "--example":
        return examples_in(open_toy(is_quiet=True).examples)
    if previous == "--emit":
        return stages.all_stages(open_toy(is_quiet=True).catalog)
    if previous == "--only" and not IS_INSTALLED:
        from toyforge.development.bench import PARTS

        return PARTS
    if previous == "--toolchain" or (task in _NAME_A_TOOLCHAIN and previous in (task, "--name")):
        return {each.name for each in list_toolchains(resolver_for(project_here().workspace))}
    if task == "exercise" and previous in ("exercise", "--check", "--container", "--solution"):
        return [exercise.name for exercise in list_exercises(open_toy(is_quiet=True).source)]
    return {"--gpu": ("cuda",), "--tool": targets.TOOLS}.get(previous, ())
