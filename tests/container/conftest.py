"""Every test that needs a Docker engine is slow. They share one image, and as root they also act as a plain user."""

import os

import pytest
from support.containers import StrangersCheckout, strangers_folder
from support.harness import require, run, toyforge, unavailable


@pytest.fixture(scope="session")
def engine():
    if run(require("docker"), "info").status:
        unavailable("no Docker engine answers")


@pytest.fixture(scope="session")
def image(engine, once):
    """The image's id, since any `docker-build` may move its tag."""

    def build(folder):
        tag = toyforge("docker-build", "--toolchain", "prebuilt").check().stdout.strip()
        (folder / "id").write_text(run("docker", "inspect", "--format={{.Id}}", tag).check().stdout.strip())

    return (once("image", build) / "id").read_text()


@pytest.fixture(scope="session")
def saved_base_image(image, once):
    """A file from which another engine can load debian:bookworm."""

    def save(folder):
        run("docker", "save", "debian:bookworm", "--output", folder / "bookworm.tar").check()

    return once("base-image", save) / "bookworm.tar"


@pytest.fixture
def public_folder():
    with strangers_folder() as folder:
        yield folder


@pytest.fixture
def mine(image, public_folder):
    return StrangersCheckout.copy_into(public_folder)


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
