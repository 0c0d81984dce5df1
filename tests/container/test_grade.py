"""`grade`, on made-up submissions. The slow tests share a teacher who is not root, and chapter 1's built handout."""

import shutil
import signal

import pytest
from support.containers import StrangersCheckout, containers_of, strangers_folder
from support.harness import ROOT, run, toyforge, wait_until
from support.submissions import TESTS, answer, at_configure_time, rows_of, write_files, write_toy


@pytest.fixture
def course(tmp_path):
    write_files(tmp_path / "tests", TESTS)
    files = {"in/first/chapters.yaml": "", "mine.csv": "mine", "same/a.patch": "", "same/a.diff": ""}
    return write_files(tmp_path, files)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--tests", "tests"], "needs --tests FOLDER and --output"),
        (["--tests", ROOT / "toy/lib", "--output", "new.csv"], "which every submission's build can read"),
        (["--tests", "none", "--output", "new.csv"], "none is not a folder"),
        (["--tests", "same", "--output", "new.csv"], "holds no .toy or .mlir"),
        (["--tests", "tests", "--output", "mine.csv"], "mine.csv is not as"),
        (["--tests", "tests", "--output", "in"], "not overwritten"),
        (["--tests", "tests", "--output", "new.csv", "--memory", "4G"], "--memory takes a whole number"),
        (["--tests", "tests", "--output", "new.csv", "--test-seconds", "0"], "at least 1"),
        (["--tests", "tests", "--output", "new.csv", "--chapter", "12"], "no chapter 12"),
    ],
)
def test_a_wrong_call_is_refused_before_the_engine_is_asked(course, arguments, words):
    no_engine = {"DOCKER_HOST": f"unix://{course}/none"}
    toyforge("grade", "in", *arguments, cwd=course, env=no_engine).refused(2, words)
    assert sorted(path.name for path in course.iterdir()) == ["in", "mine.csv", "same", "tests"]
    assert (course / "mine.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "words"),
    [("none", "none is not a folder"), ("in/first", "is one submission"), ("same", "have the same name")],
)
def test_a_wrong_folder_of_submissions(course, name, words):
    no_engine = {"DOCKER_HOST": f"unix://{course}/none"}
    toyforge("grade", name, "--tests", "tests", "--output", "new.csv", cwd=course, env=no_engine).refused(2, words)
    assert not (course / "new.csv").exists()


@pytest.fixture(scope="module")
def teacher(image):
    with strangers_folder() as home:
        yield StrangersCheckout.copy_into(home)


@pytest.fixture
def week(teacher, request):
    """A folder in the teacher's home, for the submissions in `in`, the tests and the results."""
    return teacher.home / f"week {request.node.name}"


def grading(teacher, week, chapter=1):
    """Return the arguments that grade this week."""
    teacher.hand_over()
    return ("grade", week / "in", "--tests", week / "tests", "--output", week / "grades.csv", "--chapter", chapter)


def patch_of(edits, scratch):
    """Return what `git diff` prints in a student's checkout."""
    write_toy(scratch / "a/toy")
    write_toy(scratch / "b/toy", edits)
    return run("git", "diff", "--no-index", "--no-prefix", "a", "b", cwd=scratch).raw_stdout


@pytest.mark.slow
def test_answers_of_every_kind_and_form(teacher, week, tmp_path):
    handed_in = week / "in"
    write_toy(handed_in / "right/toy", answer("return 2;"))
    write_files(handed_in / "right", {"CMakeLists.txt": "not used", "toyforge/__init__.py": "raise SystemExit(1)"})
    patch = patch_of(answer("return 1 + 1;"), tmp_path)
    (handed_in / "right too.patch").write_bytes(b"\xef\xbb\xbf" + patch.replace(b"\n", b"\r\n"))
    write_files(write_toy(handed_in / "wrong", answer("return 1;")), {"scratch.toy": "def main() {}"})
    write_toy(handed_in / "not compiling/unpacked/toy", answer("return undeclared;"))
    write_toy(tmp_path / "to pack/homework/clone/toy", answer("for (volatile bool waits = true; waits;) {}"))
    shutil.make_archive(handed_in / "hanging", "zip", tmp_path / "to pack")
    write_files(week / "tests", TESTS | {"later.toy": "# REQUIRES: structs\n# RUN: toy-opt\n"})

    result = teacher(*grading(teacher, week), "--test-seconds", "3").check()

    rows = rows_of(week / "grades.csv")
    assert {name: [row[each] for each in ("score", "out of", *TESTS)] for name, row in rows.items()} == {
        "right": ["2", "2", "passed", "passed"],
        "right too": ["2", "2", "passed", "passed"],
        "wrong": ["1", "2", "failed", "passed"],
        "not compiling": ["0", "2", "not run", "not run"],
        "hanging": ["1", "2", "timed out after 3 s", "passed"],
    }
    assert rows["right"]["reason"] == ""
    assert rows["hanging"]["reason"] == "timed out after 3 s: binds tighter.toy"
    assert rows["not compiling"]["reason"].startswith("does not compile: toy/lib/Frontend/Parser.cpp:")
    assert "undeclared" in rows["not compiling"]["reason"]
    assert "this chapter lacks: later.toy" in result.stderr
    assert list(teacher.root.glob("build/**/toy-opt-chapter7")) == []

    feedback, details = ((week / f"grades-logs/{kind}/wrong.txt").read_text() for kind in ("feedback", "details"))
    assert feedback.count("Building CXX") == 1
    assert ("secret" in details, "secret" in feedback) == (True, False)


@pytest.mark.slow
def test_an_exercises_own_tests_tell_its_solution_from_the_handout(teacher, week):
    """This is the exercise that is quickest to build. Unlike chapter 1, chapter 6 needs TableGen and has a JIT."""
    shutil.copytree(ROOT / "exercises/rewrite-rule/tests", week / "tests")
    adds = '# RUN: toyc -emit=jit "%s" | FileCheck "%s"\ndef main() { print([9] + [4]); }\n# CHECK: 13.000000\n'
    write_files(week / "tests", {"adds.toy": adds})
    write_toy(week / "in/untouched")
    shutil.copy(ROOT / "exercises/rewrite-rule/solution.patch", week / "in")
    teacher(*grading(teacher, week, chapter=6)).check()
    rows = rows_of(week / "grades.csv")
    assert rows["solution"]["score"] == rows["solution"]["out of"] != rows["untouched"]["score"]
    assert rows["untouched"]["reason"].startswith("failed: ")
    assert rows["untouched"]["adds.toy"] == "passed"


@pytest.mark.slow
def test_ctrl_c_keeps_the_finished_rows_and_the_next_run_stops_a_slow_build(teacher, week):
    write_files(week / "in", {"outdated.patch": "--- a/lib/Gone.cpp\n+++ b/lib/Gone.cpp\n@@ -1 +1 @@\n-a\n+b\n"})
    write_toy(week / "in/slow", at_configure_time("execute_process(COMMAND sleep 600)"))
    write_files(week / "tests", {"ast.toy": '# RUN: toyc -emit=ast "%s"\n'})
    process = teacher.start(*grading(teacher, week))

    assert any("outdated: 0 of 1" in line for line in process.stderr)
    wait_until(lambda: containers_of(process), "the next build has begun")
    process.send_signal(signal.SIGINT)
    assert "Interrupted" in process.communicate(timeout=120)[1]
    assert [row["reason"] for row in rows_of(week / "grades.csv").values()] == [
        "does not apply to the handout: error: toy/lib/Gone.cpp: No such file or directory"
    ]
    wait_until(lambda: not containers_of(process), "the container has gone")

    teacher(*grading(teacher, week), "--build-seconds", "3").check()
    assert rows_of(week / "grades.csv")["slow"]["reason"] == "the build was stopped: timed out after 3 s of waiting"


OTHER_FORMAT = "import lit.formats\nconfig.test_format = lit.formats.ShTest()\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tests", "refusals"),
    [
        (
            {
                "empty.toy": "def main() {}",
                "shell.toy": "\n# RUN: sh -c 'toyc %s'\n",
                "numbered.toy": "# RUN: toyc-ch7 %s\n",
                "other/a.toy": "# RUN: true\n",
                "other/lit.local.cfg": OTHER_FORMAT,
                **TESTS,
            },
            [
                "cannot grade by empty.toy: Test has no 'RUN:' line",
                "cannot grade by numbered.toy: RUN: at line 1: `toyc-ch7` is not among the commands",
                "cannot grade by other/a.toy: a lit.local.cfg gives it another test format",
                "cannot grade by shell.toy: RUN: at line 2: `sh` is not among the commands",
            ],
        ),
        ({"only.toy": "# REQUIRES: gpu\n# RUN: toyc"}, ["Choose another --chapter"]),
        ({"only.toy": "# RUN: cat %s"}, ["runs toyc or toy-opt"]),
    ],
)
def test_unusable_tests_are_refused_before_any_build(teacher, week, tests, refusals):
    write_files(week / "in", {"any.patch": ""})
    write_files(week / "tests", tests)
    result = teacher(*grading(teacher, week)).refused(2, *refusals)
    assert "binds tighter.toy" not in result.stderr
    assert not (week / "grades.csv").exists()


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


@pytest.mark.slow
def test_the_guards_hold(teacher, week):
    tests = {f"hidden {name}.TOY": f"// RUN: {line}\n{rest}" for name, (line, rest, _) in GUARDS.items()}
    write_files(week / "tests", tests | {"Inputs/expected.txt": "secret words\n"})
    toy = write_toy(week / "in/curious", at_configure_time(SHELL_FOR_A_COMPILER))
    write_files(toy, {"cmake/look.sh": LOOK_AROUND.format(cache=teacher.home / "cache", tests=week / "tests")})
    write_toy(week / "in/flooding", at_configure_time("execute_process(COMMAND yes)"))

    teacher(*grading(teacher, week), "--memory", "500", "--processes", "64", umask=0o077).check()

    rows = rows_of(week / "grades.csv")
    results = {name: rows["curious"][f"hidden {name}.TOY"] for name in GUARDS}
    assert results == {name: result for name, (*_, result) in GUARDS.items()}
    assert rows["flooding"]["reason"] == "the build was stopped: over 4 MB of output"
    details = (week / "grades-logs/details/curious.txt").read_text()
    assert "user: 65534\nroutes: 0\ntests: 0\n" in details
    assert "wrote" not in details
    assert list(teacher.home.rglob("changed")) == []
    handed_out = teacher.home.glob("**/handout/toy/tools/toy-opt.cpp")
    assert {"left behind" in path.read_text() for path in handed_out} == {False}
    assert teacher.foreign_files() == []
    teacher("clean").check()
    assert not (teacher / "build").exists()
