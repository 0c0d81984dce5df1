"""The program as a user starts it: its exit status, its remedies, and the words that it passes on."""

import re
import sys
from pathlib import Path

import pytest
from support.harness import ROOT, run, toyforge

from toyforge.tasks.program import namespace


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("biuld", "Did you mean build?"),
        ("build --chapter 10", "The chapters are 1 to 9"),
        ("build --chapter six", "whole number"),
        ("run missing.toy", "no file missing.toy"),
        ("run examples/first.toy --emit jti", "Did you mean jit?"),
        ("run examples/first.toy --chapter 3 --emit jit", "It comes in chapter 6"),
        ("run examples/first.toy --chapter 2 --opt", "It comes in chapter 3"),
        ("build --toolchain prebuild", "Did you mean prebuilt"),
        ("build --toolchain /no/such/folder", "not a folder"),
        ("build --tool toy-op", "Did you mean toy-opt?"),
        ("llvm-build --source x --sha256 abc", "64 hexadecimal digits"),
        ("llvm-build --patch 99", "no patch 99"),
        ("watch --emit ast", "go with a FILE"),
        ("docker-build --archive a --toolchain b", "Give one of them"),
        ("bench --runs 0", "at least 1"),
        ("test-examples --junit examples/first.toy", "is not a JUnit report"),
    ],
)
def test_a_wrong_call_exits_with_2_and_a_remedy(arguments, words):
    assert toyforge(*arguments.split()).refused(2, words).stdout == ""


@pytest.mark.parametrize("program", [[sys.executable, "tasks.py"], [Path(sys.executable).with_name("invoke")]])
def test_the_words_after_two_dashes_reach_the_compiler_as_typed(compilers, program, tmp_path):
    def run_first(*words):
        return run(*program, "run", "examples/first.toy", "--emit", "mlir", *words, cwd=ROOT)

    assert "loc(" not in run_first().check().stdout
    assert run_first("--", "-mlir-print-debuginfo", "-o", tmp_path / "two  words").check().stdout == ""
    assert "loc(" in (tmp_path / "two  words").read_text()
    run_first("--", "-no-such-flag").refused(2, "-no-such-flag")
    run(*program, "--dry", "toolchain-list", cwd=ROOT).refused(2, "has no effect")


def test_a_folder_that_is_no_mlir_install(tmp_path):
    toyforge("build", "--toolchain", tmp_path).refused(1, "not an MLIR install")


@pytest.mark.parametrize("context", namespace.to_contexts(), ids=lambda context: context.name)
def test_each_task_has_help_for_every_option_and_does_no_work_for_it(context, tmp_path):
    text = toyforge(context.name, "--help", cwd=tmp_path).check().stdout
    assert re.match(rf"Usage: \S+/inv {context.name} ", text)
    described = re.findall(r"(?m)^  \S+( VALUE)? +[\w.]+.*\.$", text)
    assert len(described) == len(context.args) + bool(namespace[context.name].rest)
    assert list(tmp_path.iterdir()) == []


def test_a_flag_is_never_taken_for_a_folder(tmp_path):
    assert "Usage:" in toyforge("new", "--chapter", "2", "-h", cwd=tmp_path).check().stdout
    invoke = Path(sys.executable).with_name("invoke")
    run(invoke, "-r", ROOT, "new", "--help", cwd=tmp_path).refused(2, "`invoke --help new`")
    assert list(tmp_path.iterdir()) == []


def test_a_remedy_names_the_program_as_it_was_started():
    toyforge("build", "--toolchain", "/none").refused(2, "`./inv toolchain-list`")
    toyforge("build", "--toolchain", "/none", cwd=ROOT / "docs").refused(2, "`../inv toolchain-list`")
    run(sys.executable, "-m", "toyforge", "run", cwd=ROOT).refused(2, "`toyforge run --help`")


def test_a_quoted_line_of_the_users_program_is_not_taken_for_a_remedy(compilers, tmp_path):
    (tmp_path / "mine.toy").write_text("def main() { print(toyforge + 1); }")
    toyforge("explore", tmp_path / "mine.toy").refused(1, "print(toyforge + 1)")
    assert '"$(./inv env)"' in toyforge("new", tmp_path / "calc", "--chapter", "1").check().stderr


def test_plain_invoke_is_the_same_program(compilers):
    invoke = Path(sys.executable).with_name("invoke")
    assert run(invoke, "run", "-", stdin="def main() { print(2); }", cwd=ROOT / "docs").check().stdout == "2.000000 "
    run(invoke, "build", "--chapter", "0", cwd=ROOT).refused(2, "no chapter 0")


def test_run_shows_ir_on_stdout_and_passes_the_status_on(compilers):
    result = toyforge("run", "examples/reshape.toy", "--chapter", "3", "--opt").check()
    assert "toy.constant" in result.stdout
    assert "toy.reshape" not in result.stdout
    assert "Using LLVM/MLIR" in result.stderr
    assert "\x1b" not in result.stderr
    toyforge("run", "-", stdin="def main() { print(x); }").refused(1, "-:1:20: error: unknown variable 'x'")


def test_doctor_gives_a_remedy_for_each_finding(toolchain, checkout):
    report = toyforge("doctor", env={"CXXFLAGS": "-O3", "DOCKER_HOST": f"unix://{checkout / 'none'}"}).check().stdout
    assert re.search(r"toolchain +ok", report)
    assert re.search(r"set: .*CXXFLAGS.*\n +toyforge ignores", report)
    assert re.search(r"no Docker engine.*\n +Start one", report)
    checkout.use_empty_cache()
    result = checkout("doctor", "--toolchain", "source")
    assert (result.status, "llvm-build" in result.stdout) == (1, True)
