"""Image builds on a real Podman, whose progress lines differ from Docker's."""

import io
import os
import socket
import subprocess
import tarfile
import tempfile

import pytest
from support.harness import require, run, unavailable, wait_until

from toyforge.base.errors import EngineError
from toyforge.container import builder
from toyforge.container.engine import Client

pytestmark = pytest.mark.slow


def is_listening(path):
    """The socket's file is there a moment earlier."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(path) == 0


@pytest.fixture(scope="module")
def podman(saved_base_image):
    if os.geteuid():
        unavailable("only root can start this Podman")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        places = (f"--root={folder}/root", f"--runroot={folder}/run", f"--tmpdir={folder}/tmp")
        program = (require("podman"), *places, "--cgroup-manager=cgroupfs", "--events-backend=none")
        run(*program, "load", "--input", saved_base_image).check()
        with subprocess.Popen([*program, "system", "service", "--time=0", f"unix://{folder}/socket"]) as service:
            try:
                wait_until(lambda: is_listening(f"{folder}/socket"), "Podman listens")
                yield Client(f"unix://{folder}/socket")
            finally:
                service.terminate()
        run("umount", f"{folder}/root/overlay")


def build(client, dockerfile):
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as tar:
        member = tarfile.TarInfo("Dockerfile")
        member.size = len(dockerfile)
        tar.addfile(member, io.BytesIO(dockerfile.encode()))
    context.seek(0)
    return builder.build(client, context, "made:here", target="last", arguments={}, labels={}, network="host")


def test_a_finished_build_is_recognised_and_its_stage_can_be_removed(podman):
    stage = "FROM debian:bookworm AS stage\nRUN touch /made\nLABEL build=1\n"
    image_id = build(podman, f"{stage}FROM debian:bookworm AS last\nCOPY --from=stage /made /made\n")
    assert podman.images(filters={"label": "build=1"})
    builder.remove_stage(podman, "build=1")
    assert not podman.images(filters={"label": "build=1"})
    assert image_id in builder.inspect(podman, "made:here")["Id"]


@pytest.mark.parametrize("stages", ["FROM debian:bookworm AS last", "FROM debian:bookworm AS a\nFROM a AS last"])
def test_a_failed_step_is_named_and_the_network_is_not_blamed(podman, stages):
    step = "RUN echo a network of resolvers; exit 9"
    with pytest.raises(EngineError) as caught:
        build(podman, f"{stages}\nRUN echo Failed to fetch, but no matter\n{step}\n")
    assert caught.value.cause == f"building the image failed at: {step}"
    assert caught.value.details.startswith("a network of resolvers\n")
    assert caught.value.remedy == "The step's own output is above."
