"""Completion: the candidates, and the scripts in real shells."""

import os

import pytest
from support.harness import ROOT, require, toyforge
from support.terminal import Terminal

SHELLS = {
    "bash": ("bash --norc", "source <(./inv --print-completion-script bash)"),
    "zsh": ("zsh -f", "source <(./inv --print-completion-script zsh)"),
    "fish": ("fish --no-config --private", "./inv --print-completion-script fish | source"),
}
WORDS = {"ru": "run", "examples/first.": "examples/first.toy", "--em": "--emit", "j": "jit"}


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("te", "test test-examples"),
        ("build --ch", "--chapter"),
        ("build --chapter ", "1 2 3 4 5 6 7 8 9"),
        ("build --tool ", "toy-lsp-server toy-opt"),
        ("run x.toy --emit mlir-", "mlir-affine mlir-gpu mlir-linalg mlir-llvm mlir-vector"),
        ("explore x.toy --no", "--no-opt"),
        ("toolchain-use prebuilt-", "prebuilt-20 prebuilt-22"),
        ("--print-completion-script ", "bash fish zsh"),
        ("bench --only n", "native"),
        ("run ex", ""),
        ("new calc --name ", ""),
    ],
)
def test_candidates(typed, expected, tmp_path):
    # Any other release in the developer's own cache would be offered too.
    offered = toyforge("--complete", "--", "toyforge", *typed.split(" "), env={"TOYFORGE_HOME": str(tmp_path)})
    assert offered.check().stdout.split() == expected.split()


def test_a_script_that_sends_no_empty_word_still_gets_the_tasks():
    assert "test-examples" in toyforge("--complete", "--", "toyforge").check().stdout.split()


def test_each_shell_has_a_script_and_an_unknown_one_is_refused():
    for shell in SHELLS:
        assert "--complete" in toyforge("--print-completion-script", shell).check().stdout
    toyforge("--print-completion-script", "bsh").refused(2, "Did you mean bash?")


@pytest.mark.slow
@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_a_task_a_file_an_option_and_its_value(compilers, shell, tmp_path):
    require(shell)
    start, load = SHELLS[shell]
    with Terminal(tmp_path, start, ROOT, {"ZDOTDIR": str(tmp_path), "HISTFILE": os.devnull}) as terminal:
        terminal.type(f"{load}; printf 'is %s\\n' loaded\n", until="is loaded")
        line = "./inv"
        for keys, word in WORDS.items():
            line += f" {word}"
            terminal.type(f"{'./inv ' * (word == 'run')}{keys}\t", until=f"{line} ")
        terminal.type("\n", until="20.000000 140.000000")
