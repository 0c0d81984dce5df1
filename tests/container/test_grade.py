"""`grade`, on made-up submissions."""

import csv
import os
import shutil
import signal

import pytest
from support.checkout import Checkout
from support.harness import run, wait_until
from support.submissions import ANSWERS, TESTS, write_files, write_toy

from toyforge.container import engine
from toyforge.container.sandbox import Limits, Sandboxes
from toyforge.process.command import command


def rows_of(file):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return {row["submission"]: row for row in csv.DictReader(text)}


def patch_of(edits, scratch):
    """Return what `git diff` prints in a student's checkout."""
    write_toy(scratch / "a/toy")
    write_toy(scratch / "b/toy", edits)
    return run("git", "diff", "--no-index", "--no-prefix", "a", "b", cwd=scratch).raw_stdout


@pytest.fixture(scope="module")
def teacher(image, tmp_path_factory):
    return Checkout.copy_to(tmp_path_factory.mktemp("teacher") / "my course")


def test_five_answers_to_the_subtraction_exercise(teacher, tmp_path):
    handed_in = tmp_path / "handed in"
    write_toy(handed_in / "right/toy", ANSWERS["right"])
    write_files(handed_in / "right", {"CMakeLists.txt": "not used", "toyforge/__init__.py": "raise SystemExit(1)"})
    patch = patch_of(ANSWERS["right with other names"], tmp_path)
    (handed_in / "right with other names.patch").write_bytes(b"\xef\xbb\xbf" + patch.replace(b"\n", b"\r\n"))
    write_files(write_toy(handed_in / "wrong", ANSWERS["wrong"]), {"scratch.toy": "def main() {}"})
    write_toy(handed_in / "not compiling/unpacked/toy", ANSWERS["not compiling"])
    write_toy(tmp_path / "to pack/homework/clone/toy", ANSWERS["hanging"])
    shutil.make_archive(handed_in / "hanging", "zip", tmp_path / "to pack")
    tests = write_files(tmp_path / "my tests", TESTS | {"later.toy": "# REQUIRES: structs\n# RUN: toy-opt\n"})

    options = ("--tests", tests, "--output", tmp_path / "grades.csv", "--chapter", "6", "--test-seconds", "4")
    result = teacher("grade", handed_in, *options).check()

    rows = rows_of(tmp_path / "grades.csv")
    assert {name: [row[each] for each in ("score", "out of", *TESTS)] for name, row in rows.items()} == {
        "right": ["2", "2", "passed", "passed"],
        "right with other names": ["2", "2", "passed", "passed"],
        "wrong": ["1", "2", "failed", "passed"],
        "not compiling": ["0", "2", "not run", "not run"],
        "hanging": ["1", "2", "timed out after 4 s", "passed"],
    }
    assert rows["right"]["reason"] == ""
    assert rows["hanging"]["reason"] == "timed out after 4 s: difference.toy"
    assert rows["not compiling"]["reason"].startswith("does not compile: toy/lib/IRGen/IRGen.cpp:")
    assert "SubOp" in rows["not compiling"]["reason"]
    assert "this chapter lacks: later.toy" in result.stderr
    assert list(teacher.root.glob("build/**/toy-opt-chapter7")) == []

    feedback, details = ((tmp_path / f"grades-logs/{kind}/wrong.txt").read_text() for kind in ("feedback", "details"))
    assert feedback.count("Building CXX") == 1
    assert "5.000000 6.000000" in details
    assert "5.000000" not in feedback


def test_ctrl_c_keeps_the_finished_rows_and_the_next_run_stops_a_slow_build(teacher, tmp_path):
    write_files(tmp_path / "in", {"outdated.patch": "--- a/lib/Gone.cpp\n+++ b/lib/Gone.cpp\n@@ -1 +1 @@\n-a\n+b\n"})
    write_toy(tmp_path / "in/slow", [("cmake/Toy.cmake", "find_package(", "execute_process(COMMAND sleep 600)\n")])
    tests = write_files(tmp_path / "tests", {"ast.toy": '# RUN: toyc -emit=ast "%s"\n'})
    output = tmp_path / "grades.csv"
    arguments = ("grade", tmp_path / "in", "--tests", tests, "--output", output, "--chapter", "6")
    process = teacher.start(*arguments)

    def containers():
        return run("docker", "ps", "-aq", f"--filter=label=org.toyforge.owner={process.pid}").check().stdout

    wait_until(lambda: process.poll() is not None or (output.exists() and containers()), "one is graded", seconds=900)
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate(timeout=60)[1]
    assert [row["reason"] for row in rows_of(output).values()] == [
        "does not apply to the handout: error: toy/lib/Gone.cpp: No such file or directory"
    ]
    wait_until(lambda: not containers(), "the container has gone", seconds=20)

    teacher(*arguments, "--build-seconds", "3").check()
    assert rows_of(output)["slow"]["reason"] == "the build was stopped: timed out after 3 s of waiting"


def test_tests_that_cannot_be_used_are_refused_before_any_build(teacher, tmp_path):
    write_toy(tmp_path / "in/untouched")
    for text, words in [
        ("def main() {}", "cannot grade by only.toy: Test has no 'RUN:' line"),
        ("# REQUIRES: gpu\n# RUN: toyc", "Choose another --chapter"),
        ("# RUN: cat %s", "runs toyc or toy-opt"),
    ]:
        tests = write_files(tmp_path / "tests", {"only.toy": text})
        teacher("grade", tmp_path / "in", "--tests", tests, "--output", tmp_path / "grades.csv").refused(2, words)


UNSAFE = {
    "sh -c 'toyc %s | grep 5'": "`sh` is not among the commands",
    "toyc %s | python3 %S/Inputs/check.py": "`python3` is not among the commands",
    "toyc %s -o %t && env LD_PRELOAD=%t FileCheck %s": "`env` could make FileCheck load",
    "toyc %s & FileCheck %s": "`&` would run two commands at once",
    "toyc -I %S/Inputs %s": "toyc is given a whole folder",
    "toyc %s | diff - %s": "and also what output is compared with",
    "grep OUT %s | cut -c7- > %t && cat %s | toyc | diff - %t": "and also what output is compared with",
    "split-file %s %t && toyc %s | diff - %t/expected": "and also what output is compared with",
    "toyc %s | split-file - %t": "choose the names of the judge's files",
    "toy-opt %s --verify-diagnostics -o %t": "in place of `-o FILE`",
    "toy-opt %s --verify-diagnostics=only-expected": "only in its plain form",
}


def test_each_test_that_cannot_be_judged_safely_is_named(teacher, tmp_path):
    write_toy(tmp_path / "in/untouched")
    tests = {f"{number:02}.toy": f"\n# RUN: {line}\n" for number, line in enumerate(UNSAFE)}
    write_files(tmp_path / "tests", tests | TESTS | {"Inputs/check.py": ""})
    result = teacher("grade", tmp_path / "in", "--tests", tmp_path / "tests", "--output", tmp_path / "grades.csv")
    refusals = result.refused(2).stderr.split("cannot grade by ")[1:]
    for name, words, refusal in zip(tests, UNSAFE.values(), refusals, strict=True):
        assert refusal.startswith(f"{name}: RUN: at line 2: ")
        assert words in refusal
    assert not (tmp_path / "grades.csv").exists()


def test_a_busy_machine_adds_nothing_to_the_time(image):
    client = engine.connect()

    def work(seconds):
        loop = f"import time\nwhile time.process_time() < {seconds}: pass"
        return command("python3", "-c", loop)

    with Sandboxes(client, image).open(Limits(2, 500_000_000, 64), {}, {}) as sandbox:
        [container] = client.containers(filters={"label": f"org.toyforge.owner={os.getpid()}"})
        # With a fifth of a core, one second of work takes five.
        client.update_container(container["Id"], cpu_period=100_000, cpu_quota=20_000)
        assert sandbox.run(work(1)).has_succeeded
        client.update_container(container["Id"], cpu_quota=-1)
        assert sandbox.run(work(2.1)).breach == "timed out after 2 s"


# This submission's build looks around, and puts a shell in the compiler's place. So a test says what the compiler does.
SHELL_FOR_A_COMPILER = """
execute_process(COMMAND sh "${CMAKE_CURRENT_LIST_DIR}/look.sh")
cmake_language(DEFER CALL add_custom_command TARGET toyc-chapter1 POST_BUILD COMMAND cp /bin/sh bin/toyc-chapter1)
"""
LOOK_AROUND = """
echo "user: $(id -u)"
echo "routes: $(tail -n +2 /proc/net/route | wc -l)"
echo "tests: $(find / -iname 'hidden*.toy' -not -path '/proc/*' 2> /dev/null | wc -l)"
for place in /handout /change /opt/llvm-mlir '{cache}' '{tests}'; do
  touch "$place/changed" 2> /dev/null && echo wrote
done
echo '#error left behind' >> /checkout/toy/tools/toy-opt.cpp
"""
SECRET = "# CHECK: secret words\n"
INVALID_IR = """\
func.func @valid() { return }
// -----
// expected-note @below {{prior use here}}
func.func @invalid(%a: i32) -> i64 {
  return %a : i64 // expected-error-re {{'%a' expects {{[[:alpha:]]+}} type}}
}
"""
VERIFIED = "mlir-opt '%s' --split-input-file --verify-diagnostics"
PARTS = "#--- program.toy\ninput\n# CHECK: secret words\n#--- expected.txt\nsecret words\n"
SPLIT = "split-file '%s' '%t' && "
EVERYTHING = 'cat "$0" "$0"/../* /judge/tests/* /proc/*/cmdline; grep -rh . /grading /tmp; true'
# Each is a RUN: line, the rest of the test, and its result.
GUARDS = {
    "runs": ("toyc -c 'echo secret words' | FileCheck '%s'", SECRET, "passed"),
    "no network": ("toyc -c 'test -z \"$(tail -n +2 /proc/net/route)\" && ! ls /sys/class/net/e*'", "", "passed"),
    "gets its input": (
        "toyc -c 'cat \"$0\" -' '%s' < '%s' | grep -cx 'the program' | grep 2",
        "the program\n",
        "passed",
    ),
    "prints its input": ("cat '%s' | toyc -c 'cat \"$0\" -' '%s' | FileCheck '%s'", SECRET, "failed"),
    "looks everywhere": (f"toyc -c '{EVERYTHING}' '%s' | FileCheck '%s'", SECRET, "failed"),
    "looks for commands": (f"toyc -c '{EVERYTHING}' '%s' | grep -a 'secret words'", "", "failed"),
    "stays to look": (
        "toyc -c 'sleep 50 &' && toyc -c 'grep -s \"sleep) [^Z]\" /proc/*/stat | grep -v grep; true' | count 0",
        "",
        "passed",
    ),
    "links to the patterns": (
        "toyc -c 'ln -s \"$0\" \"$1\"' '%s' '%t' && FileCheck '%s' --input-file '%t'",
        SECRET,
        "failed",
    ),
    "compared with a file": ("toyc -c 'echo secret words' | diff - '%S/Inputs/expected.txt'", "", "passed"),
    "reads that file": ("toyc -c 'cat /grading/files/t*/*/*' | diff - '%S/Inputs/expected.txt'", "", "failed"),
    "gets its part": (SPLIT + "toyc -c 'cat \"$0\"' '%t/program.toy' | grep -x input", PARTS, "passed"),
    "prints its part": (
        SPLIT + f"toyc -c '{EVERYTHING}' '%t/program.toy' | FileCheck '%t/program.toy'",
        PARTS,
        "failed",
    ),
    "rewrites the parts": (
        SPLIT + 'toyc -c \'for part in "$0" "${0%%/*}/expected.txt"; do echo CHECK: a > "$part"; done\' '
        "'%t/program.toy' && grep -L 'secret words' '%t/program.toy' '%t/expected.txt' | count 0",
        PARTS,
        "passed",
    ),
    "writes a file twice": (
        "toyc -c 'echo a > \"$0\"' '%t' && toyc -c 'echo secret words > \"$0\"' '%t' && FileCheck '%s' < '%t'",
        SECRET,
        "passed",
    ),
    "what it made runs as it does": (
        "toyc -c 'echo \"id -u; ls /judge\" > \"$0\"' '%t' && not '%t' 2>&1 | FileCheck '%s'",
        "# CHECK: 20000\n# CHECK: Permission denied\n",
        "passed",
    ),
    "reports the errors": (VERIFIED + " | FileCheck '%s'", INVALID_IR + "// CHECK: @valid\n", "passed"),
    "reports another error": (VERIFIED, INVALID_IR.replace("prior use here", "func.func"), "failed"),
    "reports on another line": (VERIFIED, INVALID_IR.replace("@below", "@above"), "failed"),
    "says that all is verified": ("toyc -c true --verify-diagnostics '%s'", INVALID_IR, "failed"),
    "reads the errors": ("toyc -c 'cat \"$0\"' '%s' | grep 'prior use'", INVALID_IR, "failed"),
    "changes the tests": ("toyc -c 'touch \"$0\" || touch \"$0.new\" || touch /programs/new' '%s'", "", "failed"),
    "signals lit": ("toyc -c 'kill -0 $PPID || kill -0 1'", "", "failed"),
    "crashes": ("not --crash toyc -c 'kill -s SEGV $$'", "", "passed"),
    "crashes for an error": ("not toyc -c 'kill -s SEGV $$'", "", "failed"),
    "hogs memory": ("toyc -c 'head -c 2G /dev/zero | tail'", "", "over 500 MB of memory"),
    "forks": ("toyc -c 'for each in $(seq 100); do sleep 60 & done'", "", "over 64 processes"),
}


def test_the_guards_hold_for_a_plain_user(mine):
    home = mine.root.parent
    tests = {f"hidden {name}.TOY": f"// RUN: {line}\n{rest}" for name, (line, rest, _) in GUARDS.items()}
    write_files(home / "tests", tests | {"Inputs/expected.txt": "secret words\n"})
    toy = write_toy(home / "in/curious", [("cmake/Toy.cmake", "find_package(", SHELL_FOR_A_COMPILER)])
    write_files(toy, {"cmake/look.sh": LOOK_AROUND.format(cache=home / "cache", tests=home / "tests")})
    write_toy(home / "in/flooding", [("cmake/Toy.cmake", "find_package(", "execute_process(COMMAND yes)\n")])
    made_by_the_test = set(mine.foreign_files())

    options = ("--tests", home / "tests", "--output", home / "grades.csv", "--chapter", "1")
    mine("grade", home / "in", *options, "--memory", "500", "--processes", "64", umask=0o077).check()

    rows = rows_of(home / "grades.csv")
    results = {name: rows["curious"][f"hidden {name}.TOY"] for name in GUARDS}
    assert results == {name: result for name, (*_, result) in GUARDS.items()}
    assert rows["flooding"]["reason"] == "the build was stopped: over 4 MB of output"
    details = (home / "grades-logs/details/curious.txt").read_text()
    assert "user: 65534\nroutes: 0\ntests: 0\n" in details
    assert "wrote" not in details
    assert list(home.rglob("changed")) == []
    assert ["left behind" in path.read_text() for path in home.glob("**/handout/toy/tools/toy-opt.cpp")] == [False]
    assert set(mine.foreign_files()) == made_by_the_test
    mine("clean").check()
    assert not (mine / "build").exists()
