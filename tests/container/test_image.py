"""The image, through the plain docker client."""

import json

import pytest
from support.harness import run

pytestmark = pytest.mark.slow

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
    output = docker_run(image, mine.root, script).check().stdout
    assert (mine / "examples/transpose/values.ch6.txt").read_text() in output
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
    places = "/local /trusted.pem /cache /src /tmp/* ~/.[!.]* /var/lib/apt/lists/* /root/.cache"
    leftovers = f"ls -d {places} 2> /dev/null || true"
    assert docker_run(image, tmp_path, leftovers).check().stdout == ""
    variables = json.loads(run("docker", "inspect", image).stdout)[0]["Config"]["Env"]
    assert [each for each in variables if any(word in each.upper() for word in ("PROXY", "CERT", "MIRROR"))] == []


def test_the_engine_stores_the_toolchain_once(image):
    sizes = run("docker", "history", "--human=false", "--format={{.Size}}", image).check().stdout.split()
    assert sum(int(size) > 1e9 for size in sizes) == 1
    stages = run("docker", "images", "--quiet", "--filter=label=org.toyforge.build").check().stdout.split()
    # A plain `docker build` leaves its stage with an empty label, and other tests' builds have small ones for a while.
    for stage in json.loads(run("docker", "inspect", image, *stages).stdout)[1:]:
        assert stage["Size"] < 1e9 or not stage["Config"]["Labels"]["org.toyforge.build"]


def test_a_user_that_is_no_number_is_refused(image, tmp_path):
    docker_run(image, tmp_path, "true", "--env=TOY_USER=me").refused(2, "TOY_USER is 'me'")
