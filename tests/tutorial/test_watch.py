"""`watch` for Toy."""

import signal
from contextlib import contextmanager

import pytest
from support.checkout import Checkout
from support.harness import ROOT, wait_until
from support.miniature import NAME, with_one_example


@contextmanager
def watching(checkout, log, *arguments):
    """Yield a function that waits until `watch` has shown a text, and is ready for the next save."""

    def shown(text):
        wait_until(lambda: "Watching for changes" in log.read_text().partition(text)[2], f"watch shows {text}")

    with log.open("w") as file:
        process = checkout.start("watch", *arguments, "--chapter", "1", stdout=file, stderr=file)
    try:
        yield shown
    finally:
        process.send_signal(signal.SIGINT)
    assert process.wait(120) == 130


def test_a_program_is_run_on_each_save(compilers, tmp_path):
    program = tmp_path / "my program.toy"
    program.write_text("def first() {}")
    with watching(Checkout(ROOT), tmp_path / "log", program) as shown:
        shown("Proto 'first'")
        # Many editors save by renaming.
        (tmp_path / "draft").write_text("def second() {}")
        (tmp_path / "draft").rename(program)
        shown("Proto 'second'")


@pytest.mark.slow
def test_a_program_is_run_again_by_the_edited_compiler(mini, tmp_path):
    with watching(with_one_example(mini), tmp_path / "log", "examples/only.toy") as shown:
        shown("first\n")
        mini.edit(NAME, '"first"', "typo")
        shown("The build failed")
        mini.edit(NAME, "typo", '"second"')
        shown("second\n")


def test_without_a_file_the_examples_are_checked_through_mistakes(mini, tmp_path):
    with watching(with_one_example(mini), tmp_path / "log") as shown:
        shown("1 passed, 0 failed")
        mini.edit(NAME, '"first"', "typo")
        shown("The build failed")
        mini.edit(NAME, "typo", '"second"')
        shown("0 passed, 1 failed")
        (mini / "examples/more.toy").touch()
        shown("0 passed, 2 failed")
