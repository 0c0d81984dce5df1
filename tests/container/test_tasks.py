"""The tasks, in the container."""

import shlex
import shutil
import signal

import pytest
from support.checkout import compiles
from support.harness import SMALL_PROJECT, run, wait_until
from support.terminal import Terminal
from support.tiny_llvm import TinyLLVM

from toyforge.base.files import sha256_of


def containers_of(process):
    return run("docker", "ps", "--all", "--quiet", f"--filter=label=org.toyforge.owner={process.pid}").check().stdout


def test_the_examples_pass_and_every_file_is_the_users(mine, compilers):
    assert "is up to date" in mine("docker-build").check().stderr
    assert "0 failed" in mine("test-examples", "--container").check().stdout
    assert mine.foreign_files() == []
    # Another user, path and machine gave the very binaries of this checkout.
    for chapter in range(1, 8):
        assert sha256_of(mine / f"build/chapter{chapter}/toyc-ch{chapter}") == sha256_of(compilers.path(chapter))


def test_host_container_host_compiles_nothing_twice(image, checkout, tmp_path):
    checkout.env["TOYFORGE_CCACHE"] = "false"
    places = []
    for options, is_cold in [((), True), (("--container",), True), ((), False), (("--container",), False)]:
        assert (compiles(checkout("build", "--chapter", "1", *options)) > 0) == is_cold
        places.append((checkout / "build/chapter1/toyc-ch1").readlink().parts[2].split("-")[0])
    assert places == ["host", "container"] * 2

    def run_inside(file, **options):
        return checkout("run", file, "--chapter", "1", "--container", **options)

    assert "Proto 'piped'" in run_inside("-", stdin="#" * 3_000_000 + "\ndef piped() {}").check().stdout
    (tmp_path / "out side.toy").write_text("def")
    run_inside("../out side.toy").refused(1, f"{tmp_path}/out side.toy:1:4: error")
    line = checkout.edit("toy/lib/Frontend/Lexer.cpp", "++line", "++lin")
    run_inside("-").refused(1, f"{checkout / 'toy/lib/Frontend/Lexer.cpp'}:{line}:")


def test_a_shell_command_without_a_terminal(mine):
    script = "id -u; id -un; pwd; cat; touch ~/a made; git init -q . && git status -s made; command -v clang++; exit 7"
    result = mine("shell", "--command", script, stdin="piped\n")
    assert result.status == 7
    lines = result.stdout.splitlines()
    assert [lines[0], *lines[2:]] == [str(mine.uid), "/work", "piped", "?? made", "/opt/toyforge/overlay/bin/clang++"]
    assert lines[1].isalpha()
    assert mine.foreign_files() == []


def test_a_shell_in_a_real_terminal(mine, tmp_path):
    script = f"{shlex.join(map(str, mine.argv('shell')))}; echo status $?; cat"
    with Terminal(tmp_path, script, mine.root, mine.env, size=(93, 31)) as terminal:
        terminal.wait_for(":/work$")
        terminal.type("stty size\n", until="31 93")
        terminal.tmux("resize-window", "-x", "70", "-y", "20")
        terminal.type("sleep 1; stty size\n", until="20 70")
        terminal.type("echo sleep$((6*7)); sleep 600\n", until="sleep42")
        terminal.tmux("send-keys", "C-c")
        terminal.type("touch made; exit 5\n", until="status 5")
    assert (mine / "made").stat().st_uid == mine.uid


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_leaves_no_container(mine, number, status):
    process = mine.start("build", "--container")
    wait_until(lambda: any((mine / "build").glob("trees/*/build.ninja")), "the build is under way")
    assert containers_of(process)
    process.send_signal(number)
    _, stderr = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in stderr) == (status, False)
    wait_until(lambda: not containers_of(process), "the container has gone", seconds=20)


def test_a_container_that_is_taken_away(mine):
    process = mine.start("shell", "--command", "echo ready; sleep 600")
    assert process.stdout.readline() == "ready\n"
    run("docker", "kill", containers_of(process).strip()).check()
    assert "stopped while running a command" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_llvm_build_in_the_container_shares_its_work_with_the_host(image, checkout, server):
    tiny = TinyLLVM.set_up(checkout, server)
    assert run(tiny.build("--container") / "bin/greet").stdout == "hello\n"
    assert tiny.compiled() == ["Base", "Core", "Greet"]
    tiny.build("--full")
    assert tiny.compiled() == ["Extra"]


def test_a_projects_own_pin_is_in_its_image(image, team):
    builder = team.builder()
    builder("shell", "--command", "greet").refused(1, "not built yet")
    builder.build()
    assert builder("shell", "--command", "greet").check().stdout == "hello\n"


def test_the_wheel_makes_the_same_image_and_builds_in_it(image, installed_toyforge, tmp_path):
    assert "is up to date" in run(installed_toyforge, "docker-build", cwd=tmp_path).check().stderr
    run(installed_toyforge, "test-examples", "--chapter", "1", "--container", cwd=tmp_path).check()


def test_a_users_project(image, installed_toyforge, tmp_path):
    project = shutil.copytree(SMALL_PROJECT, tmp_path / "tally")

    def toyforge(*arguments):
        return run(installed_toyforge, *arguments, cwd=project)

    # A pin of toyforge's own release needs no other image.
    toyforge("init").check()
    assert "is up to date" in toyforge("docker-build").check().stderr
    (project / "test/variables.mlir").write_text('// RUN: test "$ASAN_OPTIONS" = verbosity=0\n')
    options = ("--container", "--junit", "out.xml", "--", "--timeout=600")
    tested = run(installed_toyforge, "test", *options, cwd=project, env={"ASAN_OPTIONS": "verbosity=0"})
    assert tested.check().stdout.endswith("4 passed, 0 failed\n")
    (project / "test/variables.mlir").unlink()
    assert [path.name.split("-")[0] for path in (project / "build/trees").iterdir()] == ["container"]
    assert "do not start on the host" in toyforge("build", "--container").check().stderr
    result = toyforge("exec", "--container", "--", "sh", "-c", "tally-opt --show-dialects; exit 7")
    assert (result.status, "tally" in result.stdout) == (7, True)
    plain = "cmake -G Ninja -B /tmp/plain && ninja -C /tmp/plain check-tally && clangd --version"
    assert "Passed: 3" in toyforge("shell", "--command", plain).check().stdout
