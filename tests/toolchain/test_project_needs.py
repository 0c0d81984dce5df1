"""Of a pinned commit, only what the project needs is built, and more when it comes to need more."""

import json

import pytest
from support.harness import ROOT, run
from support.submissions import write_files
from support.tiny_llvm import greeting

from toyforge.toolchain.source.target_graph import Target, TargetGraph


def libraries(prefix):
    return sorted(path.name.removeprefix("lib").removesuffix(".a") for path in prefix.glob("lib/*.a"))


def append(member, code):
    (member / "CMakeLists.txt").write_text(f"{(member / 'CMakeLists.txt').read_text()}{code}\n")


def planned(member, *options):
    lines = member("llvm-build", "--dry-run", *options).check().stdout.splitlines()
    return next((line for line in lines if line.startswith("needs:")), "the whole SDK")


def test_from_init_to_green_and_again_when_the_project_needs_more(team):
    builder = team.builder()
    settings, locked = (builder / "toyforge.yaml").read_bytes(), builder.lock
    first = builder.build()
    assert (libraries(first), builder.compiled()) == (["LLVMBase", "MLIRCore"], ["Base", "Core", "Greet"])
    assert (first / "include/mlir/Passes.h.inc").exists()

    append(builder, "set(linked MLIRCore MLIROfAnotherCommit)")
    assert builder("test").check().stdout.endswith("1 passed, 0 failed\n")
    assert builder.lock == locked

    # With plain CMake, this would pass whether or not the library is there.
    append(builder, "if(TARGET MLIRExtra)\nendif()")
    refusal = builder("test").refused(1, "uses MLIRExtra, which", "llvm-build", "1 CPU minute")
    assert "MLIROfAnotherCommit" not in refusal.stderr
    assert (builder.lock, builder.compiled()) == (locked, [])

    second = builder.build()
    assert (libraries(second), builder.compiled()) == (["LLVMBase", "MLIRCore", "MLIRExtra"], ["Extra"])
    builder("test").check()
    assert "MLIRExtra" in builder.lock["needs"]
    assert (builder / "toyforge.yaml").read_bytes() == settings


@pytest.mark.slow
def test_a_team_that_outgrows_what_it_has_published(team, tmp_path):
    builder = team.builder("--store", tmp_path / "store")
    builder.build()
    builder("toolchain-publish").check()
    append(builder, "set(linked MLIRCore)")
    colleague = team.member("colleague", builder)
    assert greeting(colleague.build()) == "hello"
    assert colleague.lock == builder.lock
    assert not (colleague.cache / "llvm-builds").exists()

    append(builder, "get_property(all GLOBAL PROPERTY MLIR_DIALECT_LIBS)\nset(linked ${all})")
    builder("build").refused(1, "uses MLIR_DIALECT_LIBS")
    assert "toolchain-publish" in builder("llvm-build").check().stderr
    assert "published" not in json.dumps(builder.lock)
    assert "MLIRExtra" in libraries(builder.build())


@pytest.mark.slow
def test_more_by_hand_and_a_build_that_fails(team):
    team.commit({"llvm/lib/Extra.cpp": "does not compile"})
    builder = team.builder()
    first, locked = builder.build(), builder.lock
    builder("llvm-build", "--target", "MLIRExtr").refused(2, "no library or tool MLIRExtr", "MLIRExtra")
    builder("llvm-build", "--target", "MLIRExtra").refused(1, "Extra.cpp")
    builder("llvm-build", "--full").refused(1, "Extra.cpp")
    assert (builder.lock, builder.build()) == (locked, first)


@pytest.mark.slow
def test_which_locks_mean_the_whole_sdk(team):
    member = team.pinner()
    assert "greet" in planned(member)
    assert planned(member, "--full") == "the whole SDK"

    narrow = (member / "toyforge.lock").read_text()
    (member / "toyforge.lock").write_text(json.dumps({k: v for k, v in member.lock.items() if k != "needs"}))
    member("toolchain-lock", "--platform", next(iter(member.lock["platforms"]))).check()
    assert planned(member) == "the whole SDK"
    member("llvm-build", "--target", "MLIRExtra").refused(2, "--target is for")

    (member / "toyforge.lock").write_text(narrow)
    member.set(llvm={"options": {"LLVM_ENABLE_PROJECTS": ["mlir", "clang"]}})
    member("toolchain-lock").check()
    assert planned(member) == "the whole SDK"


@pytest.mark.slow
def test_a_merge_keeps_the_needs_of_both_sides(team):
    member = team.pinner()
    conflict = '<<<<<<< ours\n"MLIRExtra",\n=======\n"MLIRCore",\n>>>>>>> theirs\n"greet"'
    (member / "toyforge.lock").write_text((member / "toyforge.lock").read_text().replace('"greet"', f"\n{conflict}"))
    member("toolchain-lock").check()
    assert member.lock["needs"] == ["MLIRCore", "MLIRExtra", "greet"]


def test_the_basic_probe_needs_only_the_essential_libraries(prebuilt, tmp_path):
    package = {
        "llvm/LLVMConfig.cmake": "",
        "mlir/MLIRConfig.cmake": "add_library(MLIRIR INTERFACE IMPORTED)\ninclude(${MLIR_DIR}/Explain.cmake)\n",
        "mlir/Explain.cmake": (ROOT / "llvm/ExplainOmissions.cmake").read_text(),
        "mlir/omitted-libraries.txt": "MLIRCAPIIR\nMLIRExecutionEngine\nMLIRParser\n",
    }
    write_files(tmp_path / "lib/cmake", package)
    configure = ("cmake", "-GNinja", "-S", ROOT / "llvm/probes", "-B", tmp_path / "b", f"-DPROBED_PREFIX={tmp_path}")
    run("env", f"PATH={prebuilt.search_path}", "CC=clang", "CXX=clang++", *configure).check()
    assert "build sdk:" in (tmp_path / "b/build.ninja").read_text()


def test_components_in_any_case_groups_and_what_is_left_to_compile():
    targets = {
        "LLVMSupport": Target(files=100),
        "LLVMCore": Target(("LLVMSupport",), files=20),
        "LLVMX86CodeGen": Target(("LLVMCore",), files=3),
        "fuzzer": Target(files=1, is_installable=False),
    }
    graph = TargetGraph(targets, {"LLVMNative": ("LLVMX86CodeGen",)}, (), built=("LLVMSupport",))
    needs = ["LLVMsupport", "LLVMcore", "LLVMnative", "LLVMUnknown", "fuzzer"]
    assert (graph.lacking(needs), graph.files_to_compile(needs)) == (["LLVMcore", "LLVMnative"], 23)
