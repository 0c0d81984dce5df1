"""Which engine is used, and what is said when it cannot be reached. None of this needs one."""

import json
import os
import socket
import sys

import pytest
from support.containers import as_stranger
from support.harness import ROOT, require, run, toyforge

from toyforge.base.errors import EngineError
from toyforge.container.engine import Identity, identity_for, local_address


@pytest.fixture
def config(tmp_path):
    return {"DOCKER_CONFIG": str(tmp_path), "DOCKER_HOST": "", "DOCKER_CONTEXT": ""}


def add_context(config, name, address):
    run(require("docker"), "context", "create", name, f"--docker=host={address}", env=config).check()


@pytest.mark.parametrize(
    "address",
    ["unix:///a/b", "tcp://localhost:2375", "tcp://127.0.0.2:2375", "tcp://[::1]:2375", "tcp://:2375", "0.0.0.0:2375"],
)
def test_a_local_address_is_taken(config, address):
    assert local_address(config | {"DOCKER_HOST": address, "DOCKER_CONTEXT": "ignored"}) == address


@pytest.mark.parametrize(
    ("variables", "cause"),
    [
        ({"DOCKER_HOST": "tcp://engine.invalid:2375"}, "is remote"),
        ({"DOCKER_HOST": "engine.invalid:2375"}, "is remote"),
        ({"DOCKER_HOST": "http://localhost.invalid:2375"}, "is remote"),
        ({"DOCKER_HOST": "tcp://192.0.2.1:2375"}, "is remote"),
        ({"DOCKER_HOST": "tcp://[2001:db8::1]:2375"}, "is remote"),
        ({"DOCKER_HOST": "ssh://me@engine.invalid"}, "is remote"),
        ({"DOCKER_HOST": "tcp://localhost:2376", "DOCKER_TLS_VERIFY": "1"}, "TLS"),
        ({"DOCKER_HOST": "tcp://localhost:port"}, "cannot read the Docker engine's address"),
        ({"DOCKER_HOST": "ftp://localhost:1"}, "cannot read the Docker engine's address"),
        ({"DOCKER_CONTEXT": "gone"}, "DOCKER_CONTEXT names the Docker context gone, which does not exist"),
    ],
)
def test_any_other_is_refused(config, variables, cause):
    with pytest.raises(EngineError, match=cause):
        local_address(config | variables)


@pytest.mark.slow
def test_the_docker_clients_contexts_are_followed_and_checked(config, tmp_path):
    add_context(config, "near", "unix:///near")
    add_context(config, "far", "tcp://engine.invalid:2375")
    assert local_address(config | {"DOCKER_CONTEXT": "near"}) == "unix:///near"
    run("docker", "context", "use", "near", env=config).check()
    assert local_address(config) == "unix:///near"
    with pytest.raises(EngineError, match="is remote"):
        local_address(config | {"DOCKER_CONTEXT": "far"})
    for file in tmp_path.rglob("meta.json"):
        file.write_text("{")
    with pytest.raises(EngineError, match="cannot read the Docker context near"):
        local_address(config | {"DOCKER_CONTEXT": "near"})


def test_the_current_context(config, tmp_path, capsys):
    (tmp_path / "config.json").write_text(json.dumps({"currentContext": "gone"}))
    with pytest.raises(EngineError, match=r"config\.json names the Docker context gone"):
        local_address(config)
    assert local_address(config | {"DOCKER_CONTEXT": "default"}) == "unix:///var/run/docker.sock"
    (tmp_path / "config.json").write_text(json.dumps({"currentContext": ""}))
    assert local_address(config) == "unix:///var/run/docker.sock"
    (tmp_path / "config.json").write_text("{")
    assert local_address(config) == "unix:///var/run/docker.sock"
    assert "default Docker context" in " ".join(capsys.readouterr().err.split())


def test_the_shell_says_that_no_engine_answers(config, public_folder):
    address = f"unix://{public_folder}/none"
    toyforge("shell", env=config | {"DOCKER_HOST": address}).refused(1, f"no Docker engine answers at {address}")


@pytest.mark.slow
def test_a_task_follows_the_current_context_and_reports_a_refusal(config, public_folder):
    add_context(config, "mine", f"unix://{public_folder}/its")
    run("docker", "context", "use", "mine", env=config).check()
    toyforge("shell", env=config).refused(1, f"no Docker engine answers at unix://{public_folder}/its")
    toyforge("shell", env=config | {"DOCKER_CONTEXT": "gone"}).refused(1, "gone, which does not exist")


def test_no_permission_on_the_socket(config, public_folder):
    with socket.socket(socket.AF_UNIX) as closed:
        closed.bind(str(public_folder / "socket"))
        closed.listen()
        (public_folder / "socket").chmod(0)
        environment = config | {"HOME": str(public_folder), "DOCKER_HOST": f"unix://{public_folder}/socket"}
        result = run(*as_stranger(), sys.executable, ROOT / "tasks.py", "docker-build", cwd=ROOT, env=environment)
    result.refused(1, "no permission", "usermod")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        (["name=seccomp,profile=builtin", "name=rootless"], Identity("0:0", None)),
        (["name=userns"], Identity(f"{os.getuid()}:{os.getgid()}", "host")),
        (None, Identity(f"{os.getuid()}:{os.getgid()}", None)),
    ],
)
def test_each_kind_of_engine_gets_the_id_that_is_the_caller(options, expected):
    assert identity_for({"SecurityOptions": options}) == expected
