"""What a project's files say about its LLVM is read wherever people write it, and nothing else is taken for it."""

import pytest
from support.harness import run

from toyforge.project.finding.evidence import read_evidence
from toyforge.project.finding.names import read_names
from toyforge.toolchain.release_contents import Contents

OURS = "0123456789abcdef0123456789abcdef01234567"
THEIRS = "fedcba9876543210fedcba9876543210fedcba98"
COMMIT = f"commit {OURS[:12]} of LLVM"
REFUSE = '\n  message(FATAL_ERROR "No")\nendif()'


def stated(folder, files, source="."):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return read_evidence(folder / source)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("README.md", "It is written for LLVM 17.", "LLVM 17"),
        ("Readme.MD", "\ufeffUse **LLVM/MLIR** v19.1.7\r\n", "LLVM 19.1.7"),
        ("README.md", "Get [LLVM](https://llvm.example/) 20 first.", "LLVM 20"),
        ("README.md", "| MLIR | >= 19 |", "LLVM 19 or later"),
        ("README.md", "You need LLVM 16 or newer.", "LLVM 16 or later"),
        ("README.md", "Builds with MLIR 20 to 22.", "LLVM 20 to 22"),
        ("README.md", "> LLVM 19 is needed.", "LLVM 19"),
        ("README.md", f"git clone https://git.example/llvm-project\ncd llvm-project\ngit checkout {OURS}", COMMIT),
        ("docs/building.md", "git clone -b release/19.x https://git.example/llvm-project", "LLVM 19"),
        (".vscode/c_cpp_properties.json", '{"includePath": ["/usr/include/llvm-19"]}', "LLVM 19"),
        ("Dockerfile", "RUN apt-get install -y libmlir-18-dev", "LLVM 18"),
        ("docker/dev.dockerfile", "ARG LLVM_VERSION=20.1.4", "LLVM 20.1.4"),
        (".github/workflows/ci.yml", f"env:\r\n  LLVM_COMMIT: {OURS}\r\n", COMMIT),
        (".github/workflows/ci.yml", f"with:\n  repository: llvm/llvm-project\n  ref: {OURS}", COMMIT),
        (".gitlab-ci.yml", "llvm: [19, 20]", "LLVM 20"),
        ("tools/llvm_version.txt", f"\ufeff{OURS}\r\n", COMMIT),
        (".llvm-version", "19\n", "LLVM 19"),
        ("utils/get-llvm.sh", f"export wanted={OURS}", COMMIT),
        ("setup.sh", "cd llvm-project\ngit checkout 0123abc", "commit 0123abc of LLVM"),
        ("Makefile", "TAG = llvmorg-17.0.6", "LLVM 17.0.6"),
        ("flake.nix", "pkgs.llvmPackages_19.mlir", "LLVM 19"),
        ("deps.bzl", f'git(\n  commit = "{OURS}",\n  remote = "https://git.example/llvm-project.git",\n)', COMMIT),
        ("CMakeLists.txt", "find_package(MLIR 19.1 REQUIRED CONFIG)", "LLVM 19"),
        ("CMakeLists.txt", 'if("${LLVM_VERSION_MAJOR}" VERSION_LESS 22)' + REFUSE, "LLVM 22 or later"),
        ("CMakeLists.txt", 'IF (NOT "17" STREQUAL ${LLVM_VERSION_MAJOR})' + REFUSE, "LLVM 17"),
        ("cmake/Check.cmake", "if(LLVM_PACKAGE_VERSION VERSION_GREATER_EQUAL 20.0)" + REFUSE, "LLVM 19 or earlier"),
        ("CMakeLists.txt", "set(MIN_LLVM_VERSION 18)", "LLVM 18 or later"),
    ],
)
def test_a_statement_is_found(tmp_path, name, text, expected):
    assert str(stated(tmp_path, {name: text}).leading) == expected


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", "Shown at the LLVM 2023 meeting. MLIR - 10 minutes to start."),
        ("README.md", f"See https://git.example/llvm-project/blob/{THEIRS}/mlir/README.md"),
        ("CHANGELOG.md", "Moved to LLVM 17."),
        ("CMakeLists.txt", "# Once for LLVM 14\nif(LLVM_VERSION_MAJOR LESS 20)\n  add_definitions(-DOLD)\nendif()"),
        (".github/workflows/ci.yml", f"name: llvm\nuses: llvm/actions/setup@{THEIRS}"),
        (".github/workflows/format.yml", "run: llvm.sh 15"),
        ("deps.bzl", f'# llvm\nname = "llvm"\n\n\ncommit = "{THEIRS}"\nremote = "https://git.example/fmt.git"'),
        ("test/README.md", "These came from LLVM 12."),
    ],
)
def test_other_numbers_and_hashes_are_not_taken(tmp_path, name, text):
    assert stated(tmp_path, {name: text}).statements == ()


def test_what_the_build_uses_outranks_prose_and_a_check_outranks_both(tmp_path):
    files = {"README.md": "For LLVM 17.", "Dockerfile": "FROM llvm:19", "CMakeLists.txt": ""}
    assert str(stated(tmp_path, files).leading) == "LLVM 19"
    evidence = stated(tmp_path, {"CMakeLists.txt": "if(LLVM_VERSION_MAJOR GREATER 18)" + REFUSE})
    assert (str(evidence.leading), evidence.allows(19)) == ("LLVM 17", False)


def test_a_project_in_a_subfolder_is_told_by_its_repository_and_not_by_its_siblings(tmp_path):
    files = {"README.md": "For LLVM 19.", "one/CMakeLists.txt": "", "two/CMakeLists.txt": "find_package(LLVM 17)"}
    assert [str(each) for each in stated(tmp_path, files, "one").statements] == ["LLVM 19"]


def test_a_submodule_counts_without_its_files_and_in_a_tarball(tmp_path):
    modules = '[submodule "a"]\npath = deps/llvm\nurl = ../fork.git\n[submodule "b"]\npath = fmt\nurl = ../fmt.git\n'
    assert str(stated(tmp_path, {".gitmodules": modules}).leading) == "a commit of LLVM"
    run("git", "init", "--quiet", tmp_path).check()
    assert read_evidence(tmp_path).statements == ()
    for commit, path in ((OURS, "deps/llvm"), (THEIRS, "fmt")):
        run("git", "update-index", "--add", "--cacheinfo", f"160000,{commit},{path}", cwd=tmp_path).check()
    assert [str(each) for each in read_evidence(tmp_path).statements] == [COMMIT]


def test_a_name_that_a_dialect_of_llvms_lacks_makes_a_source_doubtful(tmp_path):
    files = {
        "known.cpp": "arith::AddIOp a; calc::Sum b; boost::Thing c;",
        "forked.cpp": "arith::FusedOp a;",
        "renamed.cpp": "arith::populateFusion(patterns);",
        "Calc.td": 'let cppNamespace = "::mlir::calc";',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    release = Contents(frozenset(), frozenset(), frozenset(), frozenset({"arith", "AddIOp", "calc"}))
    assert {file.name for file in read_names(tmp_path).doubtful_sources(release, [])} == {"forked.cpp", "renamed.cpp"}
