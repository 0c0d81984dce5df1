"""The tasks, in the container."""

import re
import shlex
import shutil
import signal
from dataclasses import replace

import pytest
from support.checkout import Checkout, compiles
from support.containers import STRANGER, containers_of
from support.faulty_pass import FaultyProject
from support.harness import SMALL_PROJECT, run, wait_until
from support.submissions import write_files
from support.terminal import Terminal
from support.tiny_llvm import TinyLLVM, greeting

from toyforge.base.files import sha256_of

pytestmark = pytest.mark.slow

ROUTES = "tail -n +2 /proc/net/route | wc -l"
PROJECT = {
    "CMakeLists.txt": """\
cmake_minimum_required(VERSION 3.20)
project(few LANGUAGES C CXX)
find_package(MLIR REQUIRED CONFIG)
include_directories(${MLIR_INCLUDE_DIRS})
add_executable(greeter greeter.cpp)
target_link_libraries(greeter LLVMSupport)
add_custom_target(check COMMAND lit -v "${CMAKE_SOURCE_DIR}/test" "-Dbin=${CMAKE_BINARY_DIR}" DEPENDS greeter)
""",
    "greeter.cpp": '#include "llvm/Support/raw_ostream.h"\nint main() { llvm::outs() << "hello\\n"; }\n',
    "test/lit.cfg.py": """\
import lit.formats
config.name = "few"
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest(True)
config.test_exec_root = lit_config.params["bin"] + "/test"
config.substitutions.append(("%greeter", lit_config.params["bin"] + "/greeter"))
""",
    "test/greets.test": "RUN: %greeter | FileCheck %s\nCHECK: hello\n",
    "test/variables.test": 'RUN: test "$ASAN_OPTIONS" = verbosity=0\n',
}


@pytest.fixture(autouse=True)
def default_toolchain(monkeypatch):
    """Any other would need an image of its own."""
    monkeypatch.delenv("TOYFORGE_TOOLCHAIN", raising=False)


def test_a_plain_user_builds_the_hosts_very_programs_and_owns_every_file(mine, compilers):
    """`compilers` has filled the host's ccache. The stranger's cache is another, and starts empty."""

    def programs():
        return {link.name: sha256_of(link) for link in mine.root.glob("build/chapter*/toyc-ch*")}

    assert "is up to date" in mine("docker-build").check().stderr
    assert " 0 failed" in mine("test-examples", "--container").check().stdout
    assert mine.foreign_files() == []
    link = mine / "build/chapter1/toyc-ch1"
    made_inside = programs()
    assert len(made_inside) == 7

    # The stranger cannot use the host's toolchain, which may be in root's home.
    assert compiles(Checkout(mine.root)("build")) > 0
    assert (link.readlink().parts[2].split("-")[0], programs()) == ("host", made_inside)
    mine.hand_over()
    assert compiles(mine("build", "--chapter", "1", "--container")) == 0
    assert link.readlink().parts[2].split("-")[0] == "container"
    assert compiles(Checkout(mine.root)("build", "--chapter", "1")) == 0
    assert link.readlink().parts[2].split("-")[0] == "host"
    mine.hand_over()

    def run_inside(file, **options):
        return mine("run", file, "--chapter", "1", "--container", **options)

    assert "Proto 'piped'" in run_inside("-", stdin="#" * 3_000_000 + "\ndef piped() {}").check().stdout
    (mine.home / "out side.toy").write_text("def")
    run_inside("../out side.toy").refused(1, f"{mine.home}/out side.toy:1:4: error")
    assert mine("exec", "--no-build", "--container", "--", "sh", "-c", ROUTES).check().stdout == "0\n"
    line = mine.edit("toy/lib/Frontend/Lexer.cpp", "++line", "++lin")
    run_inside("-").refused(1, f"{mine / 'toy/lib/Frontend/Lexer.cpp'}:{line}:")


def test_a_shell_command_without_a_terminal(mine):
    script = "id -u; id -un; pwd; cat; touch ~/a made; git init -q . && git status -s made; command -v clang++"
    result = mine("shell", "--command", f"{script}; echo warned >&2; exit 7", stdin="piped\n")
    assert (result.status, result.stderr.splitlines()[-1]) == (7, "warned")
    lines = result.stdout.splitlines()
    assert [lines[0], *lines[2:]] == [str(STRANGER), "/work", "piped", "?? made", "/opt/toyforge/overlay/bin/clang++"]
    assert lines[1].isalpha()
    assert mine.foreign_files() == []


def test_a_shell_in_a_real_terminal(mine, tmp_path):
    script = f"{shlex.join(map(str, mine.argv('shell')))}; echo status $?; cat"
    with Terminal(tmp_path, script, mine.root, mine.env, size=(93, 31)) as terminal:
        terminal.wait_for(":/work$")
        terminal.type("stty size\n", until="31 93")
        terminal.tmux("resize-window", "-x", "70", "-y", "20")
        terminal.type('while [ "$(stty size)" = "31 93" ]; do sleep 0.1; done; stty size\n', until="20 70")
        terminal.type("echo sleep$((6*7)); sleep 600\n", until="sleep42")
        terminal.tmux("send-keys", "C-c")
        terminal.type("touch made; exit 5\n", until="status 5")
    assert (mine / "made").stat().st_uid == STRANGER


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_leaves_no_container(mine, number, status):
    process = mine.start("shell", "--command", "echo ready; sleep 600")
    assert process.stdout.readline() == "ready\n"
    assert containers_of(process)
    process.send_signal(number)
    _, stderr = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in stderr) == (status, False)
    wait_until(lambda: not containers_of(process), "the container has gone")


def test_a_container_that_is_taken_away(mine):
    process = mine.start("shell", "--command", "echo ready; sleep 600")
    assert process.stdout.readline() == "ready\n"
    run("docker", "kill", *containers_of(process)).check()
    assert "stopped while running a command" in process.communicate(timeout=60)[1]
    assert process.returncode == 1


def test_llvm_build_in_the_container_shares_its_work_with_the_host(image, checkout, server, prebuilt):
    tiny = TinyLLVM.set_up(checkout, server)
    # The container sees only the cache, so the borrowed tools must be in it. Hard links work on one file system only.
    tiny.cache.mkdir(exist_ok=True)
    link_or_copy = 'cp -al "$0" "$1" || cp -aT --remove-destination "$0" "$1"'
    run("sh", "-c", link_or_copy, prebuilt.prefix, tiny.cache / "tools").check()
    tiny.borrow_tools(replace(prebuilt, prefix=tiny.cache / "tools"))
    assert greeting(tiny.build("--container")) == "hello"
    assert tiny.compiled() == ["Base", "Core", "Greet"]
    tiny.build("--full")
    assert tiny.compiled() == ["Extra"]


def test_a_projects_own_pin_is_in_its_image(image, team):
    builder = team.builder()
    builder("shell", "--command", "greet").refused(1, "not built yet")
    builder.build()
    result = builder("shell", "--command", "greet")
    run("docker", "rmi", *re.findall(r"Building the image (mlir-dev:[\w.-]+)", result.stderr))
    assert result.check().stdout == "hello\n"


def test_the_wheel_makes_the_same_image_and_tests_a_users_project_in_it(image, installed_toyforge, tmp_path):
    project = write_files(tmp_path / "few", PROJECT)

    def toyforge(*arguments, **options):
        return run(installed_toyforge, *arguments, cwd=project, **options)

    # A pin of toyforge's own release needs no other image.
    toyforge("init").check()
    assert "is up to date" in toyforge("docker-build").check().stderr
    options = ("--container", "--junit", "out.xml", "--", "--timeout=600")
    tested = toyforge("test", *options, env={"ASAN_OPTIONS": "verbosity=0"}).check()
    assert tested.stdout.endswith("2 passed, 0 failed\n")
    assert (project / "out.xml").exists()
    assert [path.name.split("-")[0] for path in (project / "build/trees").iterdir()] == ["container"]
    assert "do not start on the host" in toyforge("build", "--container").check().stderr
    result = toyforge("exec", "--container", "--", "sh", "-c", "greeter; exit 7")
    assert (result.status, result.stdout) == (7, "hello\n")
    plain = "cmake -G Ninja -B /tmp/plain && ASAN_OPTIONS=verbosity=0 ninja -C /tmp/plain check && clangd --version"
    assert "Passed: 2" in toyforge("shell", "--command", plain).check().stdout


def test_the_wheel_builds_toy_in_the_container(image, installed_toyforge, tmp_path):
    result = run(installed_toyforge, "test-examples", "--chapter", "1", "--container", cwd=tmp_path)
    assert " 0 failed" in result.check().stdout


def test_a_users_dialect_is_tested_in_the_container(image, installed_toyforge, tmp_path):
    project = shutil.copytree(SMALL_PROJECT, tmp_path / "tally")
    assert run(installed_toyforge, "test", "--container", cwd=project).check().stdout.endswith("3 passed, 0 failed\n")


def test_a_sanitizers_finding_has_its_line_in_the_container(image, tmp_path):
    project = FaultyProject.copy_to(tmp_path / "tally")
    result = project.test_with("erased", "--sanitize", "address", "--container").refused(1)
    assert project.place_of("erased") in result.stdout + result.stderr
