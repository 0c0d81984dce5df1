"""The image, through the plain docker client."""

import json
import os

import pytest
from support.harness import run, unavailable

from toyforge.execution.engine import Identity, identity_for

WHO = 'echo "$(id -u):$(id -g) $(id -un)"; touch "$HOME/file"; git -C /work status > /dev/null'


def docker_run(image, folder, script, *options, mode="rw"):
    return run(
        "docker", "run", "--rm", "--network=none", f"-v{folder}:/work:{mode}", *options, image, "bash", "-ec", script
    )


@pytest.fixture
def owned_by(tmp_path):
    if os.geteuid():
        unavailable("only root can make folders for other users")

    def make(owner):
        run("git", "init", tmp_path).check()
        run("chown", "-R", owner, tmp_path).check()
        tmp_path.chmod(0o755)
        return tmp_path

    return make


def test_the_tutorials_commands_work_offline_in_a_fresh_clone(image, mine):
    script = (
        "cmake --preset ninja-clang-lld-linux; cmake --build --preset build --target toyc-ch6;"
        "./build/chapter6/toyc-ch6 -emit=jit < examples/transpose.toy; ./inv toolchain-list"
    )
    assert (mine / "examples/transpose/values.ch6.txt").read_text() in docker_run(
        image, mine.root, script
    ).check().stdout
    assert mine.foreign_files() == []


@pytest.mark.parametrize(
    ("owner", "options", "expected"),
    [
        ("4321:4321", [], "4321:4321 toy"),
        ("0:0", [], "0:0 root"),
        ("33:33", [], "33:33 www-data"),
        ("501:20", [], "501:20 toy"),
        ("4321:4321", ["--user=4321:4321"], "4321:4321 toy"),
        ("4321:4321", ["--user=777:778"], "777:778 toy"),
    ],
)
def test_the_user(image, owned_by, owner, options, expected):
    folder = owned_by(owner)
    assert docker_run(image, folder, WHO, *options).check().stdout.strip() == expected
    assert {f"{path.stat().st_uid}:{path.stat().st_gid}" for path in folder.rglob("*")} == {owner}


def test_a_read_only_mount_gets_a_warning(image, owned_by):
    assert "read-only" in docker_run(image, owned_by("4321:4321"), WHO, mode="ro").check().stderr


def test_nothing_of_the_build_stays(image, tmp_path):
    leftovers = "ls -d /local /trusted.pem /cache /src /var/lib/apt/lists/* /root/.cache 2> /dev/null || true"
    assert docker_run(image, tmp_path, leftovers).check().stdout == ""
    variables = json.loads(run("docker", "inspect", image).stdout)[0]["Config"]["Env"]
    assert [each for each in variables if any(word in each.upper() for word in ("PROXY", "CERT", "MIRROR"))] == []


def test_edits_to_toy_and_to_other_python_leave_the_image_alone(image, checkout):
    for name in ("toy/lib/Dialect/Ops.cpp", "toyforge/tasks/building.py", "toyforge/generator/trees.py"):
        checkout.edit(name, "\n", "\n\n")
    assert "is up to date" in checkout("docker-build").check().stderr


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
