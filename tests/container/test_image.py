"""The image, through the plain docker client."""

import io
import json
import os
import tarfile

import pytest
from support.harness import run

from toyforge.container import images
from toyforge.container.engine import Identity, connect, identity_for
from toyforge.process.command import command

WHO = 'echo "$(id -u):$(id -g) $(id -un)"; touch "$HOME/file"; git -C /work status > /dev/null'


def docker_run(image, folder, script, *options, mode="rw"):
    return run(
        "docker", "run", "--rm", "--network=none", f"-v{folder}:/work:{mode}", *options, image, "bash", "-ec", script
    )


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
    places = "/local /trusted.pem /cache /src /toyforge-context /tmp/* ~/.[!.]* /var/lib/apt/lists/* /root/.cache"
    leftovers = f"ls -d {places} 2> /dev/null || true"
    assert docker_run(image, tmp_path, leftovers).check().stdout == ""
    variables = json.loads(run("docker", "inspect", image).stdout)[0]["Config"]["Env"]
    assert [each for each in variables if any(word in each.upper() for word in ("PROXY", "CERT", "MIRROR"))] == []


def test_the_engine_stores_the_toolchain_once(image):
    """The one large layer is the install itself, and no copy from another stage."""
    top = json.loads(run("docker", "inspect", image).check().stdout)[0]
    sizes = run("docker", "history", "--human=false", "--format={{.Size}}", image).check().stdout.split()
    assert [int(size) > 1e9 for size in sizes] == [True] + [False] * (len(sizes) - 1)
    assert "COPY" not in run("docker", "history", "--no-trunc", "--format={{.CreatedBy}}", image).stdout.splitlines()[0]
    assert (top["Config"]["Entrypoint"], top["Config"]["Cmd"]) == (["/opt/toyforge/entrypoint.sh"], ["bash"])


def test_an_added_layer_keeps_neither_its_files_nor_its_variables(image):
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as tar:
        tar.add(__file__, "secret.crt")
    context.seek(0)
    step = command("cp", "secret.crt", "/made", env={"https_proxy": "http://secret.invalid"})
    tag = f"toyforge-test:{os.getpid()}"
    images.add_layer(connect(), image, context, tag, step="Copying", command=step, labels={"a": "b"}, network="none")
    try:
        before, after = json.loads(run("docker", "inspect", image, tag).check().stdout)
        history = run("docker", "history", "--no-trunc", tag).check().stdout
        files = run("docker", "run", "--rm", "--network=none", tag, "ls", "/").check().stdout.split()
    finally:
        run("docker", "rmi", "--no-prune", tag)
    assert "secret" not in json.dumps(after) + history
    assert ("made" in files, "toyforge-context" in files) == (True, False)
    assert after["Config"]["Labels"] == before["Config"]["Labels"] | {"a": "b"}
    for key in ("User", "Env", "Entrypoint", "Cmd", "WorkingDir"):
        assert after["Config"][key] == before["Config"][key]


def test_a_user_that_is_no_number_is_refused(image, tmp_path):
    docker_run(image, tmp_path, "true", "--env=TOY_USER=me").refused(2, "TOY_USER is 'me'")


def test_edits_to_toy_and_to_other_python_leave_the_image_alone(image, checkout):
    for name in ("toy/lib/Dialect/Ops.cpp", "toyforge/tasks/building.py", "toyforge/tutorial/generator/trees.py"):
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
