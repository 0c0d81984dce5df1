import fcntl
import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from toyforge.base.file_locks import locked, remove_when_idle, temporary_folder


def test_a_lock_is_on_a_regular_file_that_is_open_for_writing(tmp_path):
    """Only such a lock reaches an NFS server."""
    with locked(tmp_path, "testing"):
        (path,) = tmp_path.iterdir()
        assert stat.S_ISREG(path.lstat().st_mode)
        (descriptor,) = [int(each.name) for each in Path("/proc/self/fd").iterdir() if each.resolve() == path]
        assert fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_ACCMODE == os.O_WRONLY
        with path.open("a") as other, pytest.raises(BlockingIOError):
            fcntl.flock(other, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert list(tmp_path.iterdir()) == []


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
