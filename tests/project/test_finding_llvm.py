"""A project without a pin gets the release that fits it, or is told which commit it needs.

The sources use LLVM's C interface, which compiles in an instant.
"""

import os
import re
import shutil
from datetime import datetime

import pytest
import yaml
from support.harness import run, toyforge

COMMIT = "0123456789abcdef0123456789abcdef01234567"
UP_TO_20, FROM_22 = "LLVMConstMul", "LLVMConstFPFromBits"
CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(small C CXX)
find_package(MLIR REQUIRED CONFIG)
include_directories(${LLVM_INCLUDE_DIRS} ${MLIR_INCLUDE_DIRS})
file(GLOB sources *.cpp)
add_library(small OBJECT ${sources})
"""


def using(name):
    return f'#include "llvm-c/Core.h"\n#include "mlir-c/Support.h"\nauto *used = &{name};\n'


class Clone:
    def __init__(self, root):
        self.root = root
        root.mkdir()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).write_text(text)
        return self

    def commit(self, day, files):
        self.write({"CMakeLists.txt": CMAKE} | files)
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{day}T12:00:00")
        author = ("-c", "user.name=test", "-c", "user.email=test@example.invalid")
        for words in (("init",), ("add", "."), (*author, "commit", "-m", day)):
            run("git", *words, cwd=self.root, env=dates).check()
        return self

    def __call__(self, *words, **env):
        return toyforge(*words, cwd=self.root, env={"TOYFORGE_TOOLCHAIN": ""} | env)


@pytest.fixture
def clone(tmp_path, prebuilt):
    return Clone(tmp_path / "a clone")


def tried(result):
    return [int(major) for major in re.findall(r"(?m)^Using LLVM\S* (\d+)", result.stderr)]


def test_a_stated_release_is_chosen_with_its_evidence_and_needs_no_channel(clone, tmp_path):
    clone.commit("2023-01-01", {"a.cpp": using("LLVMConstAdd"), "Dockerfile": "RUN apt install libmlir-21-dev"})
    built = clone("build", TOYFORGE_CONDA_MIRROR=str(tmp_path / "no channel")).check()
    assert built.stderr.startswith("Choosing LLVM 21.1.8: Dockerfile asks for LLVM 21\n")
    assert run("git", "status", "--porcelain", cwd=clone.root).stdout == ""
    clone("clean").check()
    assert not (clone.root / "build").exists()


def test_a_setting_wins(clone):
    clone.commit("2025-03-01", {"a.cpp": using("LLVMConstAdd"), "README.md": "For LLVM 20."})
    built = clone("build", "--toolchain", "prebuilt").check()
    assert (tried(built), "Choosing" in built.stderr) == ([21], False)
    assert "last built with it" in clone("build").check().stderr


@pytest.mark.parametrize("is_committed", [True, False])
def test_an_error_of_the_projects_own_sets_off_no_search(clone, is_committed):
    clone.commit("2023-01-01", {"a.cpp": "int a = no_such_thing;" if is_committed else ""})
    clone.write({} if is_committed else {"a.cpp": using(UP_TO_20)})
    failed = clone("build").refused(1, "undeclared identifier", "The full log is")
    assert (tried(failed), "init" in failed.stderr, "Downloading" in failed.stderr) == ([21], False, False)


@pytest.mark.parametrize(
    ("code", "flags"),
    [("class A { int unused = 0; };", "-Wno-error=unused-private-field"), ("uint8_t byte;", "-include cstdint")],
)
def test_a_project_that_was_written_for_a_laxer_compiler_gets_the_flag_that_builds_it(clone, code, flags):
    strict = CMAKE + "target_compile_options(small PRIVATE -Wall -Werror)\n"
    clone.commit("2023-01-01", {"CMakeLists.txt": strict, "a.cpp": code})
    assert tried(clone("build").refused(1, f"run this again with -DCMAKE_CXX_FLAGS='{flags}'")) == [21]
    clone("build", f"-DCMAKE_CXX_FLAGS={flags}").check()


@pytest.mark.slow
def test_a_wrong_guess_fails_in_its_first_compiles_and_the_other_release_is_remembered(clone):
    sources = {f"{name}.cpp": "" for name in "abcdefgh"} | {"z.cpp": using(FROM_22)}
    clone.commit("2025-10-01", sources | {"llvm-hash.txt": COMMIT})
    built = clone("build").check()
    assert tried(built) == [21, 22]
    assert f"LLVM 21.1.8 does not fit: z.cpp:3:15: use of undeclared identifier '{FROM_22}'" in built.stderr
    assert not list(clone.root.glob("build/trees/*-prebuilt-????????/**/[a-h].cpp.o"))
    assert tried(clone("build").check()) == [22]
    assert "prebuilt-22" in clone("env").check().stdout

    clone.write({"a.cpp": using(UP_TO_20)})
    assert tried(clone("build").refused(1, UP_TO_20, "The full log is")) == [22]
    clone("init").check()
    assert yaml.safe_load((clone.root / "toyforge.yaml").read_text())["llvm"] == {"version": "22.1.0"}


@pytest.mark.slow
def test_the_commit_that_named_the_hash_dates_it_and_a_new_hash_is_followed(clone):
    clone.commit("2025-03-01", {"a.cpp": using(UP_TO_20), "setup.sh": f"LLVM_COMMIT={COMMIT}"})
    clone.commit("2026-06-01", {"setup.sh": f"set -e\nLLVM_COMMIT={COMMIT}"})
    assert "from March 2025 or before" in clone("env").check().stderr
    assert tried(clone("build").check())[-1] == 20
    clone.commit("2026-06-02", {"a.cpp": using(FROM_22), "setup.sh": f"LLVM_COMMIT={COMMIT[::-1]}"})
    assert tried(clone("build").check()) == [22]


@pytest.mark.slow
def test_in_a_tarball_the_headers_place_the_commit(clone):
    source = using("LLVMConstAdd") + '#include "llvm/Support/AlwaysTrue.h"\n'
    clone.commit("2025-08-01", {"a.cpp": source, "llvm-hash.txt": COMMIT})
    shutil.rmtree(clone.root / ".git")
    os.utime(clone.root / "llvm-hash.txt", (0, datetime.fromisoformat("2025-08-01").timestamp()))
    assert tried(clone("build").check()) == [22]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "releases"),
    [
        ({"a.cpp": using(UP_TO_20)}, [21, 20]),
        ({"a.cpp": using("LLVMConstDataArray"), "README.md": "For LLVM 20."}, [20, 21]),
        ({"a.cpp": using(UP_TO_20), "README.md": "LLVM 19 or later."}, [21, 20]),
        ({"a.cpp": "", "CMakeLists.txt": CMAKE + "set(V ${LLVM_VERSION_MAJOR})\nif(V LESS 22)\n"
          'message(FATAL_ERROR "Take LLVM v${CMAKE_NONE}22")\nendif()'}, [21, 22]),
    ],
    ids=["states nothing", "an outdated README", "an open range", "refused by CMake"],
)  # fmt: skip
def test_the_errors_lead_to_the_release(clone, files, releases):
    assert tried(clone.commit("2025-03-01", files)("build").check()) == releases


@pytest.mark.slow
def test_where_none_fits_the_commit_and_its_cost_are_named_and_init_pins_it(clone, tmp_path):
    run("git", "init", repository := tmp_path / "llvm-fork").check()
    script = f"git clone {repository}\ngit checkout {COMMIT}"
    clone.commit("2025-10-01", {"a.cpp": '#include "mlir/IR/Gone.h"', "get-llvm.sh": script})
    failed = clone("build").refused(1, "no prebuilt LLVM fits", f"init --repository {repository} --commit {COMMIT}`")
    assert re.search(r"llvm-build` then builds .* in about \d+ minutes", failed.stderr)
    assert (tried(failed), "LLVM 22.1.0 lacks mlir/IR/Gone.h" in failed.stderr) == ([21], True)
    clone("init").check()
    pinned = yaml.safe_load((clone.root / "toyforge.yaml").read_text())["llvm"]
    assert pinned == {"repository": str(repository), "commit": COMMIT}
    clone("build").refused(1, "is not built yet")


@pytest.mark.slow
def test_a_guess_that_was_pinned_for_a_package_and_is_wrong_leads_to_the_next_pin(clone):
    needs_a_program = (
        CMAKE + "find_program(LEXER flex PATHS ENV CMAKE_PREFIX_PATH PATH_SUFFIXES bin NO_DEFAULT_PATH REQUIRED)"
    )
    clone.commit("2025-03-01", {"a.cpp": using(UP_TO_20), "CMakeLists.txt": needs_a_program})
    clone("build").refused(1, "init --package flex`")
    clone("init", "--package", "flex").check()
    clone("build").refused(1, "LLVM 21.1.8 does not fit", "`version: 20.1.8`", "toolchain-lock")
    clone.write({"toyforge.yaml": (clone.root / "toyforge.yaml").read_text().replace("21.1.8", "20.1.8")})
    clone("toolchain-lock").check()
    assert tried(clone("build").check()) == [20]


@pytest.mark.slow
def test_code_that_fits_neither_its_stated_release_nor_another_is_not_sent_back_to_that_release(clone):
    both = using("LLVMConstDataArray") + f"auto *older = &{UP_TO_20};"
    clone.commit("2025-03-01", {"a.cpp": both, "README.md": "For LLVM 20."})
    failed = clone("build").refused(1, "asks for LLVM 20, but its code is for another", "init --commit COMMIT")
    assert tried(failed) == [20, 21]


@pytest.mark.slow
def test_a_long_search_names_the_way_to_a_commit_before_it_ends(clone):
    built = clone.commit(
        "2026-03-01", {"a.cpp": using("LLVMConstDataArray") + f"auto *b = &{FROM_22};", "README.md": "For LLVM 20."}
    )("build").check()
    assert tried(built) == [20, 21, 22]
    assert (
        built.stderr.index("has outgrown")
        < built.stderr.index("init --commit")
        < built.stderr.index("Choosing LLVM 21")
    )
    assert built.stderr.count("init --commit") == 1


@pytest.mark.slow
def test_a_name_that_no_release_has_is_shown_as_the_compiler_shows_it(clone):
    clone.commit("2025-10-01", {"a.cpp": using("LLVMConstAdded"), "llvm-hash.txt": COMMIT})
    assert tried(clone("build").refused(1, "auto *used", "The full log is", "No release near")) == [21]


def test_without_the_channel_the_default_is_tried(clone, prebuilt, tmp_path):
    cache = tmp_path / "cache"
    (cache / "toolchains").mkdir(parents=True)
    (cache / "toolchains" / prebuilt.prefix.name).symlink_to(prebuilt.prefix)
    clone.commit("2025-03-01", {"a.cpp": using("LLVMConstAdd"), "README.md": "For LLVM 20."})
    built = clone("build", TOYFORGE_HOME=str(cache), TOYFORGE_CONDA_MIRROR=str(tmp_path / "no channel")).check()
    assert (tried(built), "so the default LLVM is tried" in built.stderr) == ([21], True)
