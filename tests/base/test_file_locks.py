import fcntl
import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.harness import ROOT, wait_until

from toyforge.base.file_locks import held, locked, remove_if_idle, remove_when_idle, temporary_folder

HOLD = """
import pathlib, sys
from toyforge.base.file_locks import locked
with locked(pathlib.Path(sys.argv[1]), "testing"):
    input("held\\n")
"""


def test_a_lock_is_on_a_regular_file_that_is_open_for_writing(tmp_path):
    """Only such a lock reaches an NFS server."""
    with locked(tmp_path, "testing"):
        (path,) = tmp_path.iterdir()
        assert stat.S_ISREG(path.lstat().st_mode)
        (descriptor,) = [int(each.name) for each in Path("/proc/self/fd").iterdir() if each.resolve() == path]
        assert fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE != os.O_RDONLY
        with path.open("a") as other, pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert list(tmp_path.iterdir()) == []


def test_a_run_waits_for_a_plain_flock_on_the_same_file_and_says_so(tmp_path, capsys):
    """That is the lock of earlier releases, which may run on the same cache."""

    def work():
        with locked(tmp_path, "testing"):
            return "done"

    with ThreadPoolExecutor(1) as pool, (tmp_path / ".toyforge-lock").open("w") as other:
        fcntl.flock(other, fcntl.LOCK_EX)
        waiting = pool.submit(work)
        wait_until(lambda: "Waiting for another run that is testing" in capsys.readouterr().err, "it waits", 20)
        remove_if_idle(tmp_path)
        assert not waiting.done()
        assert tmp_path.exists()
    assert waiting.result() == "done"


def test_a_killed_run_blocks_nobody_not_even_another_user(tmp_path):
    argv, pipe = [sys.executable, "-c", HOLD, tmp_path], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, cwd=ROOT, umask=0o077) as holder:
        holder.stdout.readline()
        with pytest.raises(TimeoutError), held(tmp_path, wait=False):
            pass
        holder.kill()
    assert stat.S_IMODE((tmp_path / ".toyforge-lock").stat().st_mode) == 0o666
    with held(tmp_path, wait=False):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_folder_that_cannot_be_made_is_an_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(FileExistsError), locked(tmp_path / "file", "testing"):
        pass


def test_runs_take_turns_though_each_removes_the_lock_and_some_the_folder(tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("0")

    def work(number):
        with locked(tmp_path / "folder", "counting"):
            counter.write_text(str(int(counter.read_text()) + 1))
        if number % 3 == 0:
            remove_when_idle(tmp_path / "folder")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(400)))
    assert counter.read_text() == "400"


def test_only_abandoned_temporary_folders_are_removed(tmp_path):
    for name in ("work-0123456789abcdef", "work-mine", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "file").touch()
    (tmp_path / "work-fedcba9876543210").symlink_to("elsewhere")
    with temporary_folder(tmp_path, "work-") as first:
        (first / "file").touch()
        with temporary_folder(tmp_path, "work-"):
            assert (first / "file").exists()
    assert sorted(path.parent.name for path in tmp_path.glob("*/file")) == [
        "elsewhere",
        "work-fedcba9876543210",
        "work-mine",
    ]
