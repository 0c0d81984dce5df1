"""Which folders are projects, how their layouts may differ, and what a build tells the user."""

import os
import re
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.harness import run, toyforge, unavailable

from toyforge.project.discovery import Surroundings
from toyforge.tasks.projects import project_here

FINDS_MLIR = "cmake_minimum_required(VERSION 3.20)\nproject(small C CXX)\nfind_package(MLIR REQUIRED CONFIG)\n"
HEAD = "cmake_minimum_required(VERSION 3.20)\nproject(small C)\n"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
    return root


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"CMakeLists.txt": FINDS_MLIR}, "."),
        ({"CMakeLists.txt": "\ufeffPROJECT (a)\r\nFIND_PACKAGE (\r\n  MLIR)\r\n"}, "."),
        ({"CMakeLists.txt": "project(a)", "cmake/deps/llvm.cmake": "find_package(MLIR)"}, "."),
        ({"CMakeLists.txt": "project(a)", "lib/CMakeLists.txt": "find_package(MLIR)"}, "."),
        ({"CMakeLists.txt": FINDS_MLIR, "lib/CMakeLists.txt": FINDS_MLIR}, "lib"),
        ({"toyforge.yaml": "project:\n", "lib/CMakeLists.txt": FINDS_MLIR}, "."),
        ({"toyforge.yaml": "jobs: 1\n", "lib/CMakeLists.txt": FINDS_MLIR}, "lib"),
        ({"CMakeLists.txt": "project(a)\n# find_package(MLIR)\nfind_package(MLIRish)"}, "."),
        ({"CMakeLists.txt": "project(a)", "lib/deep/CMakeLists.txt": "find_package(MLIR)"}, "."),
        ({"CMakeLists.txt": "project(a)", "lib/CMakeLists.txt": "project(b)"}, "."),
        ({"CMakeLists.txt": "project(a)", "lib/CMakeLists.txt": "project(b)", "lib/.git": ""}, "lib"),
        ({"toyforge.yaml": "jobs: 1\n"}, None),
    ],
)
def test_what_is_a_project(tmp_path, monkeypatch, files, found):
    (tmp_path / "lib/deep").mkdir(parents=True)
    monkeypatch.chdir(write(tmp_path, files) / "lib/deep")
    assert Surroundings().project_root == (found and tmp_path / found)


@pytest.mark.parametrize(
    ("name", "cause"),
    [("third_party/x/CMakeLists.txt", "a CMake project starts in"), ("MODULE.bazel", "builds only with CMake")],
)
def test_toy_is_not_built_in_place_of_a_project_that_cmake_does_not_start_at_its_top(tmp_path, name, cause):
    root = write(tmp_path, {name: FINDS_MLIR, "README.md": ""})
    for task in ("build", "test", "matrix", "watch"):
        toyforge(task, cwd=root).refused(2, cause, "--chapter")
    assert not (root / "build").exists()


def test_settings_of_a_folder_above_still_hold(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, {"toyforge.yaml": "jobs: 7\n", "mine/CMakeLists.txt": FINDS_MLIR}) / "mine")
    assert (project_here().workspace.root, project_here().jobs) == (tmp_path / "mine", 7)


def test_ctest_with_a_source_folder_a_preset_and_a_build_of_the_users_own(tmp_path, toolchain):
    tests = "enable_testing()\nadd_executable(one one.c)\nadd_test(NAME good COMMAND one)\nadd_test(bad ${VERDICT})\n"
    preset = '{"version": 3, "configurePresets": [{"name": "dev", "cacheVariables": {"VERDICT": "false"}}]}'
    own = {"build/CMakeCache.txt": "mine", "build/compile_commands.json": "mine"}
    files = {"src/CMakeLists.txt": HEAD + tests, "src/one.c": "int main() {}", "src/CMakePresets.json": preset}
    root = write(tmp_path, files | own | {"toyforge.yaml": "project: {source: src, preset: dev}"})

    assert toyforge("test", "--junit", "out.xml", cwd=root).refused(1).stdout.endswith("1 passed, 1 failed\n")
    assert len(list(ElementTree.parse(root / "out.xml").iter("failure"))) == 1
    assert toyforge("test", "--select", "good", cwd=root).check().stdout.endswith("1 passed, 0 failed\n")
    write(root, {"src/CMakePresets.json": preset.replace("false", "true")})
    assert toyforge("test", cwd=root).check().stdout.endswith("2 passed, 0 failed\n")

    assert sorted(path.name for path in (root / "build").iterdir()) == [
        "CMakeCache.txt",
        "compile_commands.json",
        "trees",
    ]
    (root / "build/tools").mkdir()
    toyforge("clean", cwd=root).check()
    (root / "build/tools").rmdir()
    assert {f"build/{path.name}": path.read_text() for path in (root / "build").iterdir()} == own


def test_a_runner_of_the_projects_own_a_glob_and_a_script_named_build(tmp_path, toolchain):
    lists = HEAD + "file(GLOB all *.c)\nadd_executable(one ${all})\nadd_custom_target(verify COMMAND one)\n"
    root = write(tmp_path, {"CMakeLists.txt": lists, "a.c": "int status; int main() { return status; }", "build": "#!"})
    toyforge("test", cwd=root).refused(1, "has no tests", "test_target")
    write(root, {"toyforge.yaml": "project: {test_target: verfy}"})
    toyforge("test", cwd=root).refused(2, "Did you mean verify?")
    write(root, {"toyforge.yaml": "project: {test_target: verify}"})
    toyforge("test", "--select", "x", cwd=root).refused(2, "no test was selected")
    assert toyforge("test", cwd=root).check().stdout.endswith("1 passed, 0 failed\n")
    write(root, {"b.c": "extern int status; __attribute__((constructor)) void fail() { status = 1; }"})
    assert toyforge("test", cwd=root).refused(1).stdout.endswith("0 passed, 1 failed\n")
    toyforge("clean", cwd=root).check()
    assert sorted(path.name for path in root.iterdir()) == ["CMakeLists.txt", "a.c", "b.c", "build", "toyforge.yaml"]


def test_wrong_settings(tmp_path, toolchain):
    toyforge("build", cwd=write(tmp_path, {"toyforge.yaml": "project: {}"})).refused(2, "has no CMakeLists.txt")
    toyforge("build", cwd=write(tmp_path, {"toyforge.yaml": "project: {sorce: .}"})).refused(2, "unknown", "sorce")


def test_a_log_holds_no_password_and_a_file_from_the_future_is_named_as_such(tmp_path, toolchain):
    root = write(tmp_path, {"CMakeLists.txt": HEAD + 'message(STATUS "https://me:hunter2@files.example/a")\n'})
    toyforge("build", cwd=root).check()
    log = next(root.glob("build/trees/*/build.log")).read_text()
    assert ("https://files.example/a" in log, "hunter2" in log) == (True, False)
    lists = write(
        root, {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(a NONE)", "toyforge.yaml": "project:"}
    )
    os.utime(lists / "CMakeLists.txt", (time.time() + 3600,) * 2)
    toyforge("build", cwd=root).refused(1, "dated in the future")


def test_plain_clang_reaches_the_systems_libraries_and_mlirs_runtime(tmp_path, prebuilt):
    """Only the system has ffi.h, which the toolchain's sysroot would hide."""
    if not Path("/usr/include", f"{os.uname().machine}-linux-gnu/ffi.h").exists():
        unavailable("libffi-dev is not installed")
    write(tmp_path, {"main.cpp": "#include <ffi.h>\n#include <memory>\n" + _USES_BOTH, "empty.c": "int main() {}"})
    script = """
        clang++ -Wall -Werror -c main.cpp && clang++ -Werror main.o -lffi -lz -lmlir_c_runner_utils && ./a.out
        clang -Werror -x c-header empty.c -o empty.pch && clang -Werror -E empty.c > /dev/null
        ls "$LLVM_DIR"/../../libMLIR.so "$LLVM_DIR"/../../libmlir_runner_utils.so
    """
    exports = toyforge("env", "--toolchain", "prebuilt").check().stdout
    assert re.match(r"8\n.*libMLIR.so", run("sh", "-ec", exports + script, cwd=tmp_path).check().stdout)


_USES_BOTH = """
extern "C" void printI64(long), printNewline();
int main() {
  auto size = std::make_shared<long>(ffi_type_double.size);
  auto copy = size;
  printI64(*copy);
  printNewline();
}
"""


def test_a_program_of_llvms_kind_may_be_linked_without_a_keyword(tmp_path, toolchain):
    lists = HEAD + "enable_language(CXX)\nfind_package(LLVM CONFIG)\nset(CMAKE_MODULE_PATH ${LLVM_CMAKE_DIR})\n"
    lists += "include(AddLLVM)\nadd_llvm_executable(one one.cpp)\ntarget_link_libraries(one m)\n"
    code = 'extern "C" void *LLVMContextCreate();\nint main() { return !LLVMContextCreate(); }'
    toyforge("exec", "--", "one", cwd=write(tmp_path, {"CMakeLists.txt": lists, "one.cpp": code})).check()


def test_a_program_that_links_llvms_archives_and_its_shared_library_has_llvm_once(tmp_path, prebuilt):
    lists = HEAD + "enable_language(CXX)\nfind_package(LLVM CONFIG)\n"
    lists += "add_executable(one one.cpp)\ntarget_link_libraries(one LLVMSupport LLVM)\n"
    code = """
        extern "C" void *LLVMContextCreate(), LLVMParseCommandLineOptions(int, char **, const char *);
        int main(int n, char **words) { LLVMParseCommandLineOptions(n, words, ""); return !LLVMContextCreate(); }
    """
    root = write(tmp_path, {"CMakeLists.txt": lists, "one.cpp": code})
    script = 'one && llvm-nm --undefined-only "$(command -v one)"'
    imported = toyforge("exec", "--toolchain", "prebuilt", "--", "sh", "-c", script, cwd=root).check().stdout
    assert "LLVMParseCommandLineOptions" in imported


def test_cmakes_warnings_after_its_error_are_not_shown(tmp_path, toolchain):
    lists = 'project(one NONE)\nmessage(SEND_ERROR "the cause")\nmessage(WARNING "an aside")\n'
    root = write(tmp_path, {"CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\n" + lists})
    assert "an aside" not in toyforge("build", cwd=root).refused(1, "the cause").stderr


def test_a_library_of_another_llvm_version(tmp_path, toolchain):
    lists = HEAD + "add_executable(one one.c)\ntarget_link_libraries(one MLIRNotYet)\n"
    root = write(tmp_path, {"CMakeLists.txt": lists, "one.c": "int main() {}"})
    toyforge("build", cwd=root).refused(1, "this LLVM has no library MLIRNotYet", "matrix")


def test_a_module_builds_and_other_cxx20_sources_keep_their_caches(tmp_path, toolchain):
    lists = HEAD.replace("3.20", "3.28").replace("small C", "small CXX") + (
        "set(CMAKE_CXX_STANDARD 20)\nadd_executable(one main.cpp plain.cpp)\n"
        "target_sources(one PUBLIC FILE_SET CXX_MODULES FILES status.cppm)\n"
    )
    main = "import status;\nint main() { return status; }"
    root = write(tmp_path, {"CMakeLists.txt": lists, "main.cpp": main, "plain.cpp": "int plain;"})
    for status in (3, 4):
        write(root, {"status.cppm": f"export module status;\nexport constexpr int status = {status};"})
        assert toyforge("exec", "--", "one", cwd=root).status == status
    toyforge("clean", cwd=root).check()
    assert "From ccache: 1" in toyforge("build", "--profile", cwd=root).check().stdout


def test_the_first_real_error_comes_before_any_warnings(tmp_path, toolchain):
    noise = "#warning noise\n" * 30
    root = write(tmp_path, {"CMakeLists.txt": HEAD + "add_library(one one.c)", "one.c": noise + "chr mistake;"})
    stderr = toyforge("test", cwd=root).refused(1, f"{root}/one.c:31:1: error: unknown type name 'chr'").stderr
    assert "noise" not in stderr
    stderr = toyforge("build", cwd=write(root, {"one.c": noise})).check().stderr
    assert (stderr.count("noise"), "20 more warnings are in" in stderr) == (10, True)
    toyforge("build", "--target", "on", cwd=root).refused(1, "unknown target 'on'")


def test_cmake_says_what_is_unused(tmp_path, toolchain):
    settings = "project:\n  cmake_args: [-DTYPO=1]\n"
    root = write(tmp_path, {"CMakeLists.txt": FINDS_MLIR, "toyforge.yaml": settings})
    stderr = toyforge("build", cwd=root).check().stderr
    assert "not used by the project: TYPO" in stderr
