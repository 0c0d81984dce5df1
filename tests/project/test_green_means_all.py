"""`test` runs every test of lit, ctest and the targets once, and succeeds only if some ran and none failed."""

import sys

import pytest
from support.harness import toyforge
from support.tested_project import NO_COMPILER, FewLines, lit_suite

FAILS = "RUN: false"


@pytest.fixture
def project(tmp_path, toolchain):
    return FewLines(tmp_path)


def test_suites_of_llvms_own_functions(project):
    lists = """\
cmake_minimum_required(VERSION 3.20)
project(few C CXX)
find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})
include(AddLLVM)
set(LLVM_LIT_ARGS "-sv --ignore-fail --filter-out=slow --xunit-xml-output=own.xml")
umbrella_lit_testsuite_begin(check-all)
add_lit_testsuite(check-x "x" ROOT/test PARAMS mode=1)
add_lit_testsuite(check-x-again "again" ROOT/test PARAMS mode=2)
add_lit_testsuite(check-bytecode-format "bytecode" ROOT/other)
umbrella_lit_testsuite_end(check-all)
add_lit_testsuites(X ROOT/test)
add_lit_testsuites(ONLY ROOT/folders)
add_custom_target(check COMMAND echo nothing)
enable_testing()
add_test(NAME lit COMMAND ${LLVM_EXTERNAL_LIT} --param mode=1 ROOT/test/deep)
add_test(NAME unit COMMAND false)
add_test(NAME target COMMAND ${CMAKE_COMMAND} --build . --target check-x)
"""
    files = lit_suite("test", {"a": "", "deep/b": "", "slow": ""}, name="same")
    files |= lit_suite("other", {"a": FAILS}, name="same") | lit_suite("folders", {"p/c": "", "p/q/d": ""})
    project.write({"CMakeLists.txt": lists, "folders/empty/notes.txt": "", **files})

    whole = project.test()
    assert whole.ran == [
        "folders/p/c",
        "folders/p/q/d",
        "other/a",
        "test/a1",
        "test/a2",
        "test/deep/b1",
        "test/deep/b2",
    ]
    assert (whole.cases["failed"], len(whole.cases["passed"])) == (["a.test", "unit"], 6)
    assert "Left out by lit's options: same :: slow.test\n" in whole.result.stdout

    one = project.test("--path", "other/a.test")
    assert (one.ran, one.cases["failed"]) == (["other/a"], ["a.test"])
    project("--path", "test/deep", "--path", "folders/empty").refused(2, "--path", "folders/empty")

    chosen = project.settings("test_target: check-x").test()
    assert chosen.ran == ["test/a1", "test/deep/b1"]
    assert "setting test_target: check-bytecode-format, check-x-again, lit, unit, target" in chosen.result.stdout


def test_targets_count_by_what_they_run(project):
    lists = """\
add_custom_target(format COMMAND clang-format -i ROOT/a.c COMMAND touch ROOT/changed)
add_custom_target(check-style COMMAND git diff --exit-code DEPENDS format)
add_custom_target(check-layout COMMAND sh ROOT/layout.sh)
add_custom_target(docs COMMAND sh ROOT/change.sh)
add_custom_target(update-tests COMMAND sh ROOT/change.sh)
add_custom_target(release COMMAND sh ROOT/change.sh COMMAND ${LIT} ROOT/released COMMAND sh ROOT/change.sh)
add_custom_target(accept COMMAND ${LIT} --param mode=9 --param update=1 ROOT/released)
add_custom_command(OUTPUT made COMMAND sh -c "echo made > made; clang-format --version; true" VERBATIM)
add_custom_target(test-inputs COMMAND sh -c "sed -n p made > input" DEPENDS made VERBATIM)
add_custom_target(check-file-format COMMAND sh ROOT/script.sh DEPENDS test-inputs)
add_custom_target(gathered COMMAND sh -c "echo gathered >> ROOT/ran; exit 3" VERBATIM)
add_custom_target(hides COMMAND ${LIT} ROOT/hidden || true)
add_custom_target(two COMMAND ${LIT} ROOT/first COMMAND ${CMAKE_COMMAND} -E env A=1 ${LIT} -Dmode=2 ROOT/second)
add_custom_target(check-wrapped COMMAND sh ROOT/wrapper.sh)
add_custom_target(check DEPENDS format gathered check-file-format COMMAND ${CMAKE_COMMAND} --build . --target two)
configure_file(site.in sited/lit.site.cfg.py)
"""
    files = {
        "change.sh": "touch ROOT/changed",
        "layout.sh": "touch ROOT/changed; clang-format -i ROOT/a.c",
        "script.sh": "echo script >> ROOT/ran; grep made input",
        "wrapper.sh": "lit -Dmode=3 ROOT/wrapped > /dev/null; exit 0",
        "site.in": 'config.test_source_root = "ROOT/sited"\nlit_config.load_config(config, "ROOT/sited/lit.cfg.py")',
        "vendored/CMakeLists.txt": "",
    }
    for name in ("hidden", "first", "wrapped", "vendored/test"):
        files |= lit_suite(name, {"t": FAILS})
    for name in ("released", "second", "targetless", "sited"):
        files |= lit_suite(name, {"t": ""})
    project.write({"CMakeLists.txt": NO_COMPILER + lists, **files})

    whole = project.test()
    suites = ["first/t", "hidden/t", "released/t", "second/t2", "sited/t", "targetless/t", "wrapped/t3"]
    assert whole.ran == sorted([*suites, "gathered", "script"])
    assert whole.cases["failed"] == ["gathered", "t.test", "t.test", "t.test"]
    assert whole.cases["passed"] == ["check-file-format", *["t.test"] * 4]
    assert "no test: check-layout, check-style" in whole.result.stderr
    assert project.test("--select", "^wrapped ::|file-format").ran == ["script", "wrapped/t3"]

    rest = project.settings("skip_tests: [^hides$, gathered, '^(first|wrapped) ::']").test()
    assert (rest.result.status, len(rest.ran)) == (0, 5)
    named = rest.result.stdout.partition("Left out by the setting skip_tests: ")[2].splitlines()[0]
    assert sorted(named.split(", ")) == ["first :: t.test", "gathered", "hides", "wrapped :: t.test"]
    assert not (project.root / "changed").exists()


def test_each_of_lits_verdicts(project):
    tests = {
        "xfail": f"XFAIL: *\n{FAILS}",
        "xpass": "XFAIL: *",
        "flaky": "ALLOW_RETRIES: 1\nRUN: test -e %t || { touch %t; false; }",
        "unsupported": "REQUIRES: more",
        "odd": r"RUN: printf 'a\357\277\277\001\377b'; false",
    }
    files = lit_suite("test", tests) | {"test/unresolved.test": ""}
    files |= lit_suite("limited", {"endless": "RUN: sleep 600"}, more="lit_config.maxIndividualTestTime = 1")
    # A Python that has no packages, least of all psutil.
    lists = f'add_custom_target(check COMMAND "{sys._base_executable}" -S ${{LIT}} ROOT/limited)'
    project.write({"CMakeLists.txt": NO_COMPILER + lists, **files})
    assert project.test().cases == {
        "passed": ["flaky.test", "xfail.test"],
        "failed": ["endless.test", "odd.test", "unresolved.test", "xpass.test"],
        "skipped": ["unsupported.test"],
    }
    project.test("--select", "unsupported").result.refused(1, "no test has run")
    project.test("--select", "xfail", "--", "--no-execute").result.refused(1, "no test has run")


def test_a_broken_suite_fails_even_where_its_target_hides_that(project):
    lists = "add_custom_target(check COMMAND ${LIT} ROOT/good COMMAND ${LIT} ROOT/broken || true)"
    files = lit_suite("good", {"a": ""}) | lit_suite("broken", {"a": ""}, more="lit_config.fatal('no')")
    outcome = project.write({"CMakeLists.txt": NO_COMPILER + lists, **files}).test()
    assert (outcome.cases["passed"], outcome.cases["failed"]) == (["a.test"], [f"{project.root}/broken"])


def test_a_lit_test_finds_no_file_of_an_earlier_run(project):
    files = lit_suite("test", {"a": "RUN: test ! -e %t.x && test ! -e %T/y && touch %t.x %T/y"})
    files |= lit_suite("own", {"a": "RUN: test ! -e %t && touch %t"}) | {"own/Output/mine": ""}
    project.write({"CMakeLists.txt": NO_COMPILER, **files})
    assert [len(project.test().cases["passed"]) for _ in range(2)] == [2, 2]
    assert (project.root / "own/Output/mine").exists()


def test_each_of_ctests_verdicts(project):
    lists = r"""
enable_testing()
function(note name script)
  add_test(NAME ${name} COMMAND sh -c "echo ${name} >> ROOT/ran && ${script}")
  set_tests_properties(${name} PROPERTIES LABELS own ${ARGN})
endfunction()
note(disabled false DISABLED ON)
note(skips "exit 77" SKIP_RETURN_CODE 77)
note(inverted false WILL_FAIL ON)
note(setup true FIXTURES_SETUP good)
note(uses "test $OWN = 1" FIXTURES_REQUIRED good ENVIRONMENT OWN=1)
note(bad-setup false FIXTURES_SETUP bad)
note(stranded true FIXTURES_REQUIRED bad)
add_test(NAME odd COMMAND sh ROOT/odd.sh)
add_test(NAME missing COMMAND ROOT/none)
add_test(NAME suite COMMAND ${LIT} ROOT/test)
add_test(NAME must-fail COMMAND ${LIT} ROOT/failing)
set_tests_properties(must-fail PROPERTIES WILL_FAIL ON)
add_custom_target(check COMMAND ${CMAKE_CTEST_COMMAND} -L own -R uses)
"""
    files = lit_suite("test", {"a": "", "b": ""}) | lit_suite("failing", {"c": FAILS})
    odd = r"printf 'a\357\277\277\001\377b'; false"
    project.write({"CMakeLists.txt": NO_COMPILER + "include(CTest)" + lists, "odd.sh": odd, **files})
    whole = project.test()
    assert whole.cases == {
        "passed": ["a.test", "b.test", "inverted", "must-fail", "setup", "uses"],
        "failed": ["bad-setup", "missing", "odd", "stranded"],
        "skipped": ["disabled", "skips"],
    }
    assert len(whole.ran) == len(set(whole.ran)) == 8
    assert project.test("--select", "^uses$").ran == ["setup", "uses"]
    project.test("--select", "disabled").result.refused(1, "no test has run")
    assert project.test("--path", "odd.sh").cases["failed"] == ["odd"]
    chosen = project.settings("test_target: check").test()
    assert (chosen.ran, "Left out by ctest's options" in chosen.result.stdout) == (["setup", "uses"], True)


STARTS_CTEST = """\
enable_testing()
function(note name script)
  add_test(NAME "${name}" COMMAND sh -c "echo ${name} | tr -d ' ' >> ROOT/ran && ${script}")
  set_tests_properties("${name}" PROPERTIES LABELS first ${ARGN})
endfunction()
note("needs the script" "test $SERVER = up")
note(fails "echo its output && false")
note(skips "exit 77" SKIP_RETURN_CODE 77)
add_test(NAME suite COMMAND ${LIT} ROOT/test)
add_test(NAME missing COMMAND ROOT/none)
add_test(NAME beyond COMMAND sh -c "echo beyond >> ROOT/ran")
add_custom_target(check COMMAND sh ROOT/check.sh)
"""


@pytest.mark.parametrize(
    "script",
    ["ctest -L first; ctest -N; ctest -R 'suite|missing'; exit 0", "cmake --build . --target test"],
    ids=["several runs whose failures are hidden", "through the build"],
)
def test_the_tests_of_a_script_that_starts_ctest_run_once(project, script):
    files = {"check.sh": f"export SERVER=up; {script}", **lit_suite("test", {"a": "", "b": ""})}
    whole = project.write({"CMakeLists.txt": NO_COMPILER + STARTS_CTEST, **files}).test()
    assert whole.ran == ["beyond", "fails", "needsthescript", "skips", "test/a", "test/b"]
    assert whole.cases == {
        "passed": ["a.test", "b.test", "beyond", "needs the script"],
        "failed": ["fails", "missing"],
        "skipped": ["skips"],
    }
    assert "its output" in (project.root / "junit.xml").read_text()


def test_the_settings_hold_for_a_ctest_that_a_script_starts(project):
    files = {"check.sh": "SERVER=up ctest -E beyond", **lit_suite("test", {"a": ""})}
    project.write({"CMakeLists.txt": NO_COMPILER + STARTS_CTEST, **files})
    rest = project.settings("skip_tests: [fails, missing, skips]").test()
    assert (rest.ran, rest.result.status) == (["beyond", "needsthescript", "test/a"], 0)
    assert project.test("--select", "beyond").ran == ["beyond"]
    chosen = project.settings("test_target: check, skip_tests: [fails, missing, skips]").test()
    assert chosen.cases == {"passed": ["a.test", "needs the script"], "failed": [], "skipped": []}
    assert "Left out by the setting test_target: beyond\n" in chosen.result.stdout


def test_a_target_that_gives_ctest_a_variable_keeps_it(project):
    lists = "enable_testing()\nadd_test(NAME strict COMMAND sh -c [[test -z $STRICT]])\n"
    lists += "add_custom_target(check COMMAND ${CMAKE_COMMAND} -E env STRICT=1 ${CMAKE_CTEST_COMMAND})"
    assert project.write({"CMakeLists.txt": NO_COMPILER + lists}).test().cases["failed"] == ["strict"]


def test_wrong_calls(project):
    project.write({"CMakeLists.txt": NO_COMPILER + "typo()", "old.xml": "<testsuites/>"})
    project("--select", "(").refused(2, "regular expression")
    project("--path", "none.test").refused(2, "there is no test")
    project.task("test", "--junit", "CMakeLists.txt").refused(2, "not a JUnit report")
    project.task("test", "--junit", "old.xml").refused(1, "typo")
    assert not (project.root / "old.xml").exists()


def test_a_pattern_has_one_meaning(project):
    lists = "add_subdirectory(below)\n"
    below = "enable_testing()\nadd_test(NAME ok2 COMMAND true)\nadd_test(NAME OK4 COMMAND true)\nadd_test(okd true)"
    files = lit_suite("s", {"ok1": "", "OK3": "", "okd": ""}) | {"below/CMakeLists.txt": below}
    project.write({"CMakeLists.txt": NO_COMPILER + lists, **files})
    assert project.test("--select", r"^ok\d").cases["passed"] == ["ok1.test", "ok2"]
    assert project.test("--select", r"(?i)ok\d").cases["passed"] == ["OK3.test", "OK4", "ok1.test", "ok2"]
    assert project.test("--path", "below").cases["passed"] == ["OK4", "ok2", "okd"]
    project("--select", "ctest").refused(2, "no test was selected")


def test_a_path_with_a_space(tmp_path, toolchain):
    lists = """\
add_custom_target(suite COMMAND ${LIT} "ROOT/my tests" VERBATIM)
enable_testing()
add_test(NAME [=[a "name"; ${and} more]=] COMMAND true)
add_test(NAME again COMMAND ${LIT} "ROOT/my tests")
"""
    files = lit_suite("my tests", {}) | {"my tests/a b.test": "RUN: true", "my tests/c.test": FAILS}
    project = FewLines(tmp_path / "a $ project").write({"CMakeLists.txt": NO_COMPILER + lists, **files})
    assert project.test().cases["failed"] == ["c.test"]
    assert project.test("--select", "^a ").cases["passed"] == ['a "name"; ${and} more', "a b.test"]


def test_tests_see_the_users_environment_and_the_build_does_not(project):
    lists = """\
add_custom_target(input COMMAND sh -c [[test -z "$MINE$ASAN_OPTIONS"]] VERBATIM)
add_custom_target(check-script COMMAND sh -c [[test "$MINE" = "a b"]] DEPENDS input VERBATIM)
enable_testing()
add_test(NAME plain COMMAND sh -c [[test "$MINE" = "a b"]])
"""
    files = lit_suite("test", {"a": 'RUN: test "$ASAN_OPTIONS $LLVM_PROFILE_FILE" = "x=1 p.profraw"'})
    project.write({"CMakeLists.txt": NO_COMPILER + lists, **files})
    outcome = project.test(env={"MINE": "a b", "ASAN_OPTIONS": "x=1", "LLVM_PROFILE_FILE": "p.profraw"})
    assert outcome.cases["passed"] == ["a.test", "check-script", "plain"]


def test_a_check_that_runs_no_test_is_no_success(project):
    lists = "add_custom_target(check COMMAND ${CMAKE_COMMAND} -E echo fine COMMAND exit 0)\ninclude(CTest)"
    project.write({"CMakeLists.txt": NO_COMPILER + lists})().refused(1, "has no tests")


def test_invokes_own_settings_are_not_read(tmp_path):
    (tmp_path / ".invoke.yaml").write_text("run: [")
    variables = {"HOME": str(tmp_path), "INVOKE_RUNTIME_CONFIG": str(tmp_path / ".invoke.yaml")}
    assert "subtraction" in toyforge("exercise", env=variables).check().stdout


def test_help_names_all_chapters():
    last = toyforge("diff", "--chapter", "99").refused(2).stderr.rpartition("The chapters are ")[2].strip()
    assert last in toyforge("build", "--help").check().stdout
