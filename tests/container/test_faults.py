"""Each fault of a real engine gets its cause and a remedy."""

import json
import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from support.harness import ROOT, require, run, toyforge, unavailable, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def prebuilt_image(monkeypatch):
    monkeypatch.setenv("TOYFORGE_TOOLCHAIN", "prebuilt")


def test_no_base_image(image, server):
    name = server.url.removeprefix("http://") + "/missing:latest"
    toyforge("docker-build", "--base-image", name).refused(1, "is missing, and cannot be pulled", "--base-image")


def test_a_broken_credential_helper_stops_only_a_pull_and_a_failed_step_shows_its_output(
    image, checkout, server, tmp_path
):
    registry = server.url.removeprefix("http://")
    (tmp_path / "config.json").write_text(json.dumps({"credHelpers": {registry: "gone"}}))
    checkout.env["DOCKER_CONFIG"] = str(tmp_path)
    checkout("docker-build", "--base-image", f"{registry}/missing:latest").refused(
        1, "credential helper", "config.json"
    )

    checkout.edit("Dockerfile", "RUN apt-get update", "RUN echo the step speaks; exit 9; apt-get update")
    checkout("docker-build").refused(1, "failed at: RUN echo", "\nthe step speaks\n", "non-zero code: 9")


def test_a_failed_install_of_the_toolchain_leaves_the_image_as_it_was(image, checkout, server):
    checkout.edit("toyforge/container/provision.py", "\n", "\n\n")
    result = checkout("docker-build", env={"TOYFORGE_CONDA_MIRROR": server.url})
    result.refused(1, "failed at: RUN", "cannot download")
    assert run("docker", "inspect", "--format={{.Id}}", "mlir-dev:bookworm-prebuilt").stdout.strip() == image


def test_an_engine_that_dies_midway(saved_base_image, checkout):
    if os.geteuid():
        unavailable("only root can start an engine to kill")
    require("dockerd")
    checkout.edit("Dockerfile", "RUN apt-get update", "RUN sleep 600; apt-get update")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            Path(folder, "bookworm.tar").symlink_to(saved_base_image)
            run(ROOT / ".ci/start-engine", folder, "--shutdown-timeout=1").check()
            checkout.env["DOCKER_HOST"] = f"unix://{folder}/docker.sock"
            process = checkout.start("docker-build")
            assert any("RUN sleep" in line for line in process.stderr)
            wait_until(lambda: run("docker", "ps", "-q", env=checkout.env).stdout, "a step runs")
        finally:
            with suppress(FileNotFoundError):
                os.kill(int(Path(folder, "pid").read_text()), signal.SIGTERM)
        stderr = process.communicate(timeout=120)[1]
        wait_until(lambda: not Path(folder, "pid").exists(), "the engine has stopped")
        run("umount", f"{folder}/exec/netns/default")
    assert (process.returncode, "Traceback" in stderr) == (1, False), stderr
    assert "Start the engine" in stderr
