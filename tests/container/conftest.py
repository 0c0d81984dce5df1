"""These tests need a Docker engine. As root, they run toyforge as a plain user."""

import os
import shutil
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from support.checkout import Checkout
from support.harness import ROOT, require, run, toyforge, unavailable

STRANGER = 4321


@dataclass
class UsersCheckout(Checkout):
    uid: int = 0
    prefix: tuple = ()

    def argv(self, *arguments):
        return [*self.prefix, self / "tasks.py", *map(str, arguments)]

    def __call__(self, *arguments, env=None, **options):
        return run(*self.argv(*arguments), cwd=self.root, env=self.env | (env or {}), **options)

    def foreign_files(self):
        return [path for path in self.root.parent.rglob("*") if path.lstat().st_uid != self.uid]


@pytest.fixture(scope="session")
def engine():
    if run(require("docker"), "info").status:
        unavailable("no Docker engine answers")


@pytest.fixture(scope="session")
def image(engine):
    return toyforge("docker-build").check().stdout.strip()


@pytest.fixture(scope="session")
def strangers_python(image):
    """Root's Python may be out of a plain user's reach, so this is the system's, with a copy of our packages."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        run("/usr/bin/python3", "-m", "venv", folder).check()
        run(f"{folder}/bin/pip", "install", "--require-hashes", "-r", ROOT / "requirements/run.txt").check()
        yield f"{folder}/bin/python"


@pytest.fixture
def mine(image, request):
    """A checkout and a cache that belong to a user who is not root."""
    home = Path(tempfile.mkdtemp())
    root = Checkout.copy_to(home / "my clone").root
    environment = {"HOME": str(home), "TOYFORGE_HOME": str(home / "cache"), "TOYFORGE_TOOLCHAIN": ""}
    if os.geteuid():
        environment["DOCKER_CONFIG"] = str(Path.home() / ".docker")
        yield UsersCheckout(root, environment, os.geteuid(), (sys.executable,))
    else:
        run("chown", "-R", f"{STRANGER}:{STRANGER}", home).check()
        socket = Path(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://"))
        become = ("setpriv", f"--reuid={STRANGER}", f"--regid={STRANGER}", f"--groups={socket.stat().st_gid}")
        yield UsersCheckout(root, environment, STRANGER, (*become, request.getfixturevalue("strangers_python")))
    shutil.rmtree(home)


@pytest.fixture
def owned_by(tmp_path):
    """Makes a repository that belongs to the given uid:gid."""
    if os.geteuid():
        unavailable("only root can make folders for other users")

    def make(owner):
        run("git", "init", tmp_path).check()
        run("chown", "-R", owner, tmp_path).check()
        tmp_path.chmod(0o755)
        return tmp_path

    return make
