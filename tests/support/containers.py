"""Runs toyforge as a plain user, and looks at its containers through the docker client."""

import os
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.checkout import Checkout
from support.harness import require, run

STRANGER = os.geteuid() or 4321
"""A user who is not root: the one who runs the tests, if possible."""


def engines_group():
    return Path(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://")).stat().st_gid


def as_stranger(group=STRANGER):
    """Return the words that start a command as STRANGER. Root's Python may be closed to others, so it may read all."""
    if os.geteuid():
        return ()
    ids = (f"--reuid={STRANGER}", f"--regid={STRANGER}", f"--groups={group}")
    return (require("setpriv"), *ids, "--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search")


@contextmanager
def strangers_folder():
    """Yield an empty folder of STRANGER's. pytest's own are closed to other users, and too deep for a socket."""
    with tempfile.TemporaryDirectory() as folder:
        os.chown(folder, STRANGER, -1)
        yield Path(folder)


@dataclass
class StrangersCheckout(Checkout):
    """A checkout in STRANGER's home, with an empty cache beside it."""

    @classmethod
    def copy_into(cls, home):
        environment = {"HOME": str(home), "TOYFORGE_HOME": str(home / "cache"), "TOYFORGE_TOOLCHAIN": ""}
        if os.geteuid():
            environment["DOCKER_CONFIG"] = os.environ.get("DOCKER_CONFIG", str(Path.home() / ".docker"))
        checkout = cls(Checkout.copy_to(home / "my clone").root, environment)
        checkout.hand_over()
        return checkout

    @property
    def home(self):
        return self.root.parent

    def hand_over(self):
        """Give STRANGER the files that root has written in the home. A build would doubt any other that was touched."""
        run("chown", "-R", "--from=0", f"{STRANGER}:{STRANGER}", self.home).check()

    def argv(self, *arguments):
        return [*as_stranger(engines_group()), sys.executable, self / "tasks.py", *map(str, arguments)]

    def __call__(self, *arguments, env=None, **options):
        return run(*self.argv(*arguments), cwd=self.root, env=self.env | (env or {}), **options)

    def foreign_files(self):
        return [path for path in self.home.rglob("*") if path.lstat().st_uid != STRANGER]


def containers_of(process):
    found = run("docker", "ps", "--all", "--quiet", f"--filter=label=org.toyforge.owner={process.pid}")
    return found.check().stdout.split()
