"""Runs programs as a user does, and watches processes."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SMALL_PROJECT = ROOT / "tests/support/small-project"


@dataclass
class Result:
    status: int
    raw_stdout: bytes
    stderr: str

    @property
    def stdout(self):
        return self.raw_stdout.decode(errors="replace")

    def check(self):
        assert self.status == 0, f"exit status {self.status}\n{self.stdout[-3000:]}{self.stderr[-3000:]}"
        return self

    def refused(self, status, *words):
        """Assert an expected failure: this status, these words, and no traceback."""
        assert self.status == status, self.stderr
        assert "Traceback" not in self.stderr
        for word in words:
            assert word in self.stderr, self.stderr
        return self


def run(*argv, stdin=b"", cwd=None, env=None, timeout=1800, **options):
    done = subprocess.run(
        list(map(str, argv)),
        input=stdin.encode() if isinstance(stdin, str) else stdin,
        capture_output=True,
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=timeout,
        **options,
    )
    return Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


def toyforge(*arguments, project=ROOT, cwd=None, **options):
    return run(sys.executable, project / "tasks.py", *arguments, cwd=cwd or project, **options)


def unavailable(reason):
    """In CI, what a test needs must be there."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def require(program):
    return shutil.which(program) or unavailable(f"{program} is not installed")


def on_a_small_disk(folder, size):
    """Return the words that start a command for which `folder` is an empty disk of this size."""
    if os.geteuid() and run(require("unshare"), "-rm", "true").status:
        unavailable("this user cannot mount a small disk")
    mount = f'mount -t tmpfs -o size={size} none "$0" && exec "$@"'
    return ["unshare", "-rm" if os.geteuid() else "-m", "sh", "-c", mount, folder]


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"timed out waiting until {what}"
        time.sleep(0.02)
    return found


def processes_mentioning(text):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_bytes().replace(b"\0", b" ").decode(errors="replace")
        except OSError:
            continue
        if str(text) in words:
            found.append(words)
    return found
