"""Every way into the container gives the same user and the same tools."""

import json
import os
from contextlib import contextmanager

import pytest
from support.containers import STRANGER, containers_of, engines_group
from support.harness import ROOT, require, run, unavailable, wait_until

from toyforge.container.image import copied_files

pytestmark = pytest.mark.slow

ENTRYPOINT = "/opt/toyforge/entrypoint.sh"
REPORT = (
    "id -u; id -g; id -un; id -G; for tool in clang++ mlir-tblgen cmake lit; do command -v $tool; done;"
    'echo "$HOME $TOY_PYTHON $TOY_VENV $TOYFORGE_TOOLCHAIN $CMAKE_PREFIX_PATH"; cmake -E env printenv TOY_BUILD_TREE'
)


@contextmanager
def running(image, folder, *options):
    command = ("sh", "-c", "echo ready; exec sleep 600")
    started = run("docker", "run", "-d", "--network=none", f"-v{folder}:/work", *options, image, *command)
    container = started.check().stdout.strip()
    try:
        wait_until(lambda: "ready" in run("docker", "logs", container).stdout, "the entrypoint has run")
        yield container
    finally:
        run("docker", "rm", "--force", container)


def report(container, *shell, options=()):
    return run("docker", "exec", *options, container, *shell, REPORT).check().stdout


@pytest.mark.parametrize(("owner", "name"), [("4321:4322", "toy"), ("0:0", "root"), ("33:33", "www-data")])
def test_docker_exec_is_the_owner_of_the_mount(image, owned_by, owner, name):
    folder = owned_by(owner)
    options = ("--rm", "--network=none", "--group-add=50", f"-v{folder}:/work")
    expected = run("docker", "run", *options, image, "sh", "-c", REPORT).check().stdout
    assert expected.splitlines()[:3] == [*owner.split(":"), name]
    assert "/opt/toyforge/overlay/bin/clang++\n" in expected
    with running(image, folder, "--group-add=50") as container:
        for shell in [("sh", "-c"), ("sh", "-lc"), ("bash", "-lc"), ("bash", "-ic"), (ENTRYPOINT, "sh", "-c")]:
            assert report(container, *shell) == expected, shell
        run("docker", "exec", container, "touch", "made").check()
    assert f"{(folder / 'made').stat().st_uid}:{(folder / 'made').stat().st_gid}" == owner


def test_root_su_and_a_restart(image, owned_by):
    with running(image, owned_by("4321:4321")) as container:
        expected = report(container, "sh", "-c")
        assert report(container, "sh", "-c", options=["--user=root"]).startswith("0\n")
        assert report(container, "su", "-", "toy", "-c", options=["--user=root"]) == expected
        assert report(container, ENTRYPOINT, "sh", "-c", options=["--user=root"]) == expected
        run("docker", "restart", "-t0", container).check()
        assert report(container, "sh", "-c") == expected


def test_a_shell_has_a_name_in_a_container_started_with_user(image, owned_by):
    with running(image, owned_by("4321:4321"), "--user=4321:4321") as container:
        for shell in [("bash", "-lc"), ("bash", "-ic"), (ENTRYPOINT, "sh", "-c")]:
            assert report(container, *shell).startswith("4321\n4321\ntoy\n"), shell


def test_docker_exec_into_the_shell_task(mine):
    script = f"{REPORT}; printenv CCACHE_DIR"
    expected = mine("shell", "--command", script).check().stdout
    with mine.start("shell", "--command", "echo ready; sleep 600") as process:
        try:
            assert process.stdout.readline() == "ready\n"
            [container] = containers_of(process)
            assert run("docker", "exec", container, "sh", "-c", script).check().stdout == expected
        finally:
            process.terminate()
    assert expected.startswith(f"{STRANGER}\n")


def test_an_engine_that_maps_the_caller_to_another_id(image, checkout):
    """In this user namespace toyforge is uid 1234, and the engine shows its files as root's, as Docker Desktop does."""
    if os.geteuid():
        unavailable("only root's files are root's in the container")
    checkout.use_empty_cache()

    argv = ("unshare", "--map-user=1234", "--map-group=1234", *checkout.argv("shell", "--command", "touch made; id -u"))
    assert run(*argv, cwd=checkout.root, env=checkout.env).check().stdout == "0\n"
    assert (checkout / "made").stat().st_uid == 0


# The program needs a name for its own user, so the plain one is nobody.
@pytest.mark.parametrize("uid", [0, 65534])
def test_devcontainer_up_without_a_terminal(image, mine, uid):
    """The Dockerfile is cut down to the finished image, which has cost minutes, and a copy of the build's context."""
    if os.geteuid():
        unavailable("only root can take the network away from the devcontainer program")
    home = mine.home
    (mine / "Dockerfile").write_text(f"FROM {image}\nCOPY . /context\n")
    become = ("setpriv", f"--reuid={uid}", f"--regid={uid}", f"--groups={engines_group()}")
    run("chown", "-R", f"{uid}:{uid}", home).check()

    def devcontainer(action, *arguments):
        # The program looks for a manifest on the web. The engine, which it reaches by a socket, keeps its network.
        argv = ("unshare", "--net", *become, require("devcontainer"), action, "--workspace-folder", mine.root)
        return run(*argv, *arguments, cwd=mine.root, env=mine.env | {"TMPDIR": str(home)}).check().stdout

    try:
        assert json.loads(devcontainer("up", "--buildkit=never"))["outcome"] == "success"
        script = "id -u; touch made; cmake --preset ninja-clang-lld-linux >&2; command -v mlir-tblgen"
        assert devcontainer("exec", "sh", "-ec", script).split() == [str(uid), "/opt/toyforge/overlay/bin/mlir-tblgen"]
        context = devcontainer("exec", "find", "/context", "-type", "f", "-printf", "%P\\n").splitlines()
        assert set(copied_files(ROOT)) <= set(context)
    finally:
        found = run("docker", "ps", "-aq", f"--filter=label=devcontainer.local_folder={mine.root}").stdout.split()
        built = run("docker", "inspect", "--format={{.Config.Image}}", *found).stdout.split()
        run("docker", "rm", "--force", *found)
        run("docker", "rmi", *built)
    assert (mine / "made").exists()
    assert {path.lstat().st_uid for path in home.rglob("*")} == {uid}
