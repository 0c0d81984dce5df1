"""Each fault of the engine gets its cause and a remedy."""

import json
import os
import signal
import socket
import tempfile
from contextlib import suppress
from pathlib import Path

from support.harness import ROOT, require, run, toyforge, unavailable, wait_until


def test_no_engine(tmp_path):
    toyforge("shell", env={"DOCKER_HOST": f"unix://{tmp_path}/none"}).refused(
        1, "no Docker engine answers", "Start one"
    )


def test_no_permission_on_the_socket(mine):
    with socket.socket(socket.AF_UNIX) as closed:
        closed.bind(str(mine / "socket"))
        closed.listen()
        (mine / "socket").chmod(0)
        mine("docker-build", env={"DOCKER_HOST": f"unix://{mine / 'socket'}"}).refused(1, "no permission", "usermod")


def test_the_current_context_is_followed(image, tmp_path):
    environment = {"DOCKER_CONFIG": str(tmp_path), "DOCKER_HOST": ""}
    run("docker", "context", "create", "other", f"--docker=host=unix://{tmp_path}/its", env=environment).check()
    run("docker", "context", "use", "other", env=environment).check()
    toyforge("shell", env=environment).refused(1, f"{tmp_path}/its")


def test_no_base_image(image, server):
    name = server.url.removeprefix("http://") + "/missing:latest"
    toyforge("docker-build", "--base-image", name).refused(1, "is missing, and cannot be pulled", "--base-image")


def test_a_broken_credential_helper_only_matters_for_a_pull(image, checkout, server, tmp_path):
    (tmp_path / "config.json").write_text(
        json.dumps({"credsStore": "gone", "credHelpers": {"example.invalid": "gone"}})
    )
    checkout.env["DOCKER_CONFIG"] = str(tmp_path)
    name = server.url.removeprefix("http://") + "/missing:latest"
    checkout("docker-build", "--base-image", name).refused(1, "credential helper", "config.json")

    checkout.edit("Dockerfile", "RUN apt-get update", "RUN echo the step speaks; exit 9; apt-get update")
    checkout("docker-build").refused(1, "failed at: RUN echo", "\nthe step speaks\n", "non-zero code: 9")


def test_a_failed_install_of_the_toolchain_leaves_the_image_as_it_was(image, checkout, server):
    before = run("docker", "inspect", "--format={{.Id}}", f"{image}-prebuilt").check().stdout
    checkout.edit("toyforge/container/provision.py", "\n", "\n\n")
    checkout("docker-build", env={"TOYFORGE_CONDA_MIRROR": server.url}).refused(
        1, "failed at: Installing the toolchain prebuilt", "cannot download"
    )
    assert run("docker", "inspect", "--format={{.Id}}", f"{image}-prebuilt").stdout == before


def test_an_engine_that_dies_midway(engine, checkout):
    if os.geteuid():
        unavailable("only root can start an engine to kill")
    require("dockerd")
    checkout.edit("Dockerfile", "RUN apt-get update", "RUN sleep 5; apt-get update")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        try:
            run("docker", "save", "debian:bookworm", "-o", f"{folder}/bookworm.tar").check()
            run(ROOT / ".ci/start-engine", folder).check()
            checkout.env["DOCKER_HOST"] = f"unix://{folder}/docker.sock"
            process = checkout.start("docker-build")
            wait_until(lambda: run("docker", "ps", "-q", env=checkout.env).stdout, "a step runs")
        finally:
            with suppress(FileNotFoundError):
                engine = int(Path(folder, "pid").read_text())
                os.kill(engine, signal.SIGTERM)
        stderr = process.communicate(timeout=120)[1]
        wait_until(lambda: not Path(folder, "pid").exists(), "the engine has stopped")
    assert (process.returncode, "Traceback" in stderr) == (1, False), stderr
    assert "Start the engine" in stderr
