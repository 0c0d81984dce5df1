"""Which command lines are accepted. These tests call the program in this process, and no task does its work."""

import gc
import re
import signal
import sys

import pytest
from support.harness import ROOT, Result

from toyforge.tasks import declaration
from toyforge.tasks.command_line import require_all_used
from toyforge.tasks.program import main, namespace

ACCEPTED = 99
CONTEXTS = {context.name: context for context in namespace.to_contexts()}
RELEASED = {task: flags for task, *flags in map(str.split, (ROOT / "tests/stored/tasks.txt").read_text().splitlines())}


@pytest.fixture
def parse(monkeypatch, capsysbinary):
    """Return a function that gives a command line's result. A task that would begin ends with ACCEPTED instead."""

    def stop_before_the_work(*arguments):
        require_all_used(*arguments)
        sys.exit(ACCEPTED)

    monkeypatch.setattr(declaration, "require_all_used", stop_before_the_work)
    # These two would outlast the test.
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)

    def result_of(*words):
        monkeypatch.setattr(sys, "argv", ["toyforge", *words])
        with pytest.raises(SystemExit) as ended:
            main()
        written = capsysbinary.readouterr()
        return Result(ended.value.code, written.out, written.err.decode())

    return result_of


def needed_words(task, flag=None):
    """Return a word for each positional argument, other than the one that `flag` gives."""
    return ["x" for argument in CONTEXTS[task].positional_args if f"--{argument.names[0]}" != flag]


@pytest.mark.parametrize("task", sorted({*CONTEXTS, *RELEASED}))
def test_a_task_is_accepted_with_each_flag_that_it_has_or_was_released_with(parse, task):
    context = CONTEXTS[task]
    parse(task, *needed_words(task)).refused(ACCEPTED)
    for flag in {*context.flag_names(), *RELEASED.get(task, ())}:
        takes_value = context.flags[context.inverse_flags.get(flag, flag)].takes_value
        spellings = ([flag, "1"], [f"{flag}=1"]) if takes_value else ([flag],)
        for words in (["-DA=1"], ["-D", "A="], ["-DA:STRING=b=c d", "-DB=-x"]) if flag == "-D" else spellings:
            result = parse(task, *needed_words(task, flag), *words)
            assert result.status == ACCEPTED, (words, result.stderr)


@pytest.mark.parametrize("task", [task for task in CONTEXTS if namespace[task].optional_word])
def test_a_word_that_may_be_left_out_is_accepted(parse, task):
    parse(task, "x").refused(ACCEPTED)


def test_a_task_may_follow_one_whose_word_is_left_out(parse):
    parse("toolchain-install", "build", "--chapter", "1").refused(ACCEPTED)
    parse("toolchain-install", "prebuilt", "build", "--chapter", "1").refused(ACCEPTED)


@pytest.mark.parametrize("task", CONTEXTS)
def test_the_words_after_two_dashes_are_taken_or_refused_and_never_dropped(parse, task):
    result = parse(task, *needed_words(task), "--", "more")
    if namespace[task].rest:
        result.refused(ACCEPTED)
    else:
        result.refused(2, f"{task} takes no words after `--`, and was given `more`")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("build --chaptre 1", "build --help"),
        ("biuld", "Did you mean build?"),
        ("--help biuld", "Did you mean build?"),
        ("run", "run --help"),
        ("build -- --chapter 1", "takes no words after `--`, and was given `--chapter 1`"),
        ("-- build", "must come before"),
        ("toolchain-list --dry", "has no option --dry"),
        ("--dry toolchain-list", "has no effect"),
        ("diff --chapter 2 --debug", "has no option --debug"),
        ("build --tool", "--tool needs a value"),
        ("build --tool --debug", "--tool needs a value"),
        ("build --toolchain=", "--toolchain needs a value"),
        ("build --chapter 1 --chapter", "--chapter needs a value"),
        ("explore examples/first.toy --opt --no-opt", "once"),
        ("build -DFAST", "-D takes NAME=VALUE"),
        ("build -D", "-D takes NAME=VALUE"),
        ("build -DFAST:FLAG=1", "-D takes NAME=VALUE"),
        ("-DFAST=1 build", "after the task's name"),
        ("clean -DFAST=1", "no effect on clean"),
        ("exec --no-build -D FAST=1 -- true", "no effect with --no-build"),
        ("new --force", "needs its DIR"),
    ],
)
def test_a_missing_unknown_or_useless_word_is_refused(parse, arguments, words):
    assert parse(*arguments.split()).refused(2, words).stdout == ""


def test_help_leads_with_the_everyday_tasks(parse):
    names = re.findall(r"(?m)^  (\S+)", parse("--help").check().stdout)
    assert names[:7] == ["build", "test", "run", "test-examples", "shell", "explore", "doctor"]
    assert sorted(names) == sorted(CONTEXTS)
