"""Which engine is used. The choice is made from the environment and files alone, before any connection."""

import json
import sys

import pytest
from support.harness import ROOT, require, run, toyforge

from toyforge.base.errors import EngineError
from toyforge.container.engine import local_address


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


def test_contexts_are_checked_as_addresses_are(config, tmp_path):
    add_context(config, "near", "unix:///near")
    add_context(config, "far", "tcp://engine.invalid:2375")
    assert local_address(config | {"DOCKER_CONTEXT": "near"}) == "unix:///near"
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


def test_a_loopback_engine_is_not_reached_through_a_proxy(config, server, tmp_path):
    (tmp_path / "served/version").write_text(json.dumps({"ApiVersion": "1.41"}))
    proxies = {"http_proxy": "http://127.0.0.1:1", "no_proxy": "", "NO_PROXY": ""}
    environment = config | proxies | {"DOCKER_HOST": server.url.replace("http:", "tcp:")}
    script = "from toyforge.container.engine import connect; print(connect().api_version)"
    assert run(sys.executable, "-c", script, cwd=ROOT, env=environment).check().stdout == "1.41\n"


def test_a_task_reports_the_refusal(config):
    toyforge("shell", env=config | {"DOCKER_HOST": "tcp://engine.invalid:2375"}).refused(1, "is remote")
