"""How toyforge ends when its output cannot be written."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.harness import ROOT

from toyforge.base import console

BUFFERED = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}


def start(words, **streams):
    return subprocess.run([sys.executable, "tasks.py", *words.split()], cwd=ROOT, env=BUFFERED, **streams)


@pytest.fixture
def unread():
    """A pipe as `head` leaves it."""
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("words", ["toolchain-list", "toolchain-list --json", "--help", "build --help"])
def test_a_closed_stdout_ends_it_quietly(unread, words):
    ended = start(words, stdout=unread, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr) == (128 + signal.SIGPIPE, b"")


def test_a_closed_stderr_too(unread):
    assert start("build --jobs 0", stdout=unread, stderr=unread).returncode == 128 + signal.SIGPIPE


def test_a_full_disk_under_stdout_is_reported_once():
    with Path("/dev/full").open("w") as full:
        ended = start("toolchain-list --json", stdout=full, stderr=subprocess.PIPE)
    assert (ended.returncode, ended.stderr.count(b"No space left")) == (1, 1)


def test_any_other_broken_pipe_is_reported(unread, capfd):
    with pytest.raises(SystemExit, match=r"^1$"), console.exit_on_failure():
        os.write(unread, b"to a child that has died")
    assert "error: Broken pipe" in capfd.readouterr().err
