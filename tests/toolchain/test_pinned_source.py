"""A project that pins a commit or an archive of LLVM, on a small real repository."""

from pathlib import Path

import pytest
import yaml
from support import tiny_channel
from support.harness import run
from support.team import git
from support.tiny_channel import folder_of
from support.tiny_llvm import greeting, patch

from toyforge.base.machine import HOST

WITH_A_LIBRARY = """
add_subdirectory(lib/{0})
install(TARGETS LLVM{0} COMPONENT LLVM{0})
"""


def libraries(prefix):
    return sorted(path.name for path in prefix.glob("lib/*.a"))


def add_library(team, name, more=""):
    top = (team.repository / "llvm/CMakeLists.txt").read_text() + WITH_A_LIBRARY.format(name) + more
    folder = {"CMakeLists.txt": f"add_library(LLVM{name} Part.cpp)\n", "Part.cpp": "int part;\n"}
    team.commit({"llvm/CMakeLists.txt": top} | {f"llvm/lib/{name}/{file}": text for file, text in folder.items()})


def test_only_that_commit_is_built_with_the_projects_patches_and_targets(team, tmp_path):
    builder = team.builder()
    team.commit({"llvm/lib/Base.cpp": "does not compile"})
    # A user's git may turn every line ending, and LLVM's own .gitattributes would let it.
    (tmp_path / "gitconfig").write_text("[core]\nautocrlf = true\n")
    builder.checkout.env["GIT_CONFIG_GLOBAL"] = str(tmp_path / "gitconfig")
    result = builder("llvm-build", "--full").check()
    assert result.stderr.index("CPU hours") < result.stderr.index("Fetching")
    whole = Path(result.stdout.strip())
    assert (greeting(whole), libraries(whole)) == ("hello", ["libLLVMBase.a", "libMLIRCore.a", "libMLIRExtra.a"])
    assert b"\r" not in (builder.work / "src/llvm/CMakeLists.txt").read_bytes()
    assert not (builder.work / "src/llvm/test").exists()
    assert "toolchain" not in yaml.safe_load((builder / "toyforge.yaml").read_text())
    builder.compiled()

    (builder / "patches").mkdir()
    (builder / "patches/a.patch").write_text(patch("hello", "hi"))
    (builder / "b.diff").write_bytes(b"\xef\xbb\xbf" + patch("hi", "hey").replace("\n", "\r\n").encode())
    builder.set(llvm={"patches": ["patches", "b.diff"], "targets": ["greet"]})
    builder("llvm-build").refused(1, "patches, targets changed", "toolchain-lock")
    builder("toolchain-lock").check()
    builder("llvm-build", "--full").refused(2, "targets")
    narrow = builder.build()
    assert (greeting(narrow), builder.compiled()) == ("hey", ["Base"])
    assert libraries(narrow) == ["libLLVMBase.a", "libMLIRCore.a"]

    (builder / "b.diff").write_text(patch("hi", "hey"))
    assert builder.build() == narrow
    (builder / "b.diff").write_text(patch("hi", "ho"))
    builder("test").refused(1, "patches changed")


@pytest.mark.slow
def test_the_projects_options_override_toyforges(team):
    builder = team.pinner()
    builder.set(llvm={"options": {"LLVM_ENABLE_ASSERTIONS": False, "LLVM_INCLUDE_TESTS": True}})
    builder("toolchain-lock").check()
    config = builder.borrow_tools(team.prebuilt).build() / "lib/cmake/llvm/LLVMConfig.cmake"
    assert "LLVM_ENABLE_ASSERTIONS OFF" in config.read_text()
    assert (builder.work / "src/llvm/test").exists()


def test_a_later_toyforge_and_another_repository_give_the_same_toolchain(team, tmp_path):
    builder = team.pinner()
    plan = builder("llvm-build", "--dry-run").check().stdout
    team.tiny.checkout.edit("llvm/toolchains.yaml", "LLVM_ENABLE_RTTI: 'ON'", "LLVM_ENABLE_RTTI: 'OFF'")
    (team.tiny.checkout / f"llvm/locks/build-tools.{HOST.conda_name}.json").unlink()
    builder.set(llvm={"repository": str(tmp_path / "a mirror")})
    locked = builder.lock
    builder("toolchain-lock").check()
    assert builder.lock == locked
    assert builder("llvm-build", "--dry-run").check().stdout == plan.replace(
        str(team.repository), str(tmp_path / "a mirror")
    )


@pytest.mark.slow
def test_a_package_joins_the_toolchain_and_recompiles_nothing(team, server):
    tiny_channel.publish(team.tiny.checkout, server)
    builder = team.builder()
    builder.build()
    builder.compiled()
    tiny_channel.add_packages(server, {"gtest": {"bin/gtest-tool": b"tool"}, "ninja": {"bin/ninja": b"new"}}, "30.0")
    builder.set(packages=["gtest"])
    builder("toolchain-lock").check()
    programs = builder.build() / "tools/bin"
    assert [(programs / name).read_bytes() for name in ("gtest-tool", "ninja")] == [b"tool", b"builder"]
    assert builder.compiled() == []


@pytest.mark.slow
def test_an_archive_that_llvm_build_has_built_is_not_built_again(team):
    tiny = team.tiny.borrow_tools(team.prebuilt)
    prefix = tiny.build("--full")
    member = team.member("member")
    member.checkout.env["TOYFORGE_HOME"] = str(tiny.cache)
    member("init", "--source", tiny.archive).check()
    assert folder_of(member("toolchain-install")) == prefix


@pytest.mark.slow
def test_a_precompiled_header_that_does_not_compile(team):
    team.commit({"llvm/include/llvm/ADT/ArrayRef.h": '#include "moved/in/this/commit.h"\n'})
    add_library(team, "Support", "target_include_directories(LLVMSupport PRIVATE include)\n")
    builder = team.builder()
    assert "libLLVMSupport.a" in libraries(builder.build("--full"))
    assert "building without Support" in (builder.work / "build.log").read_text()


@pytest.mark.slow
def test_a_library_that_exports_its_symbols_gets_none_of_a_precompiled_headers(team):
    dump = "void elsewhere();\n[[gnu::used]] inline void dump() { elsewhere(); }\n"
    (team.tiny.checkout / "llvm/accelerate/headers/ForSupport.h").write_text(dump)
    shared = "add_library(LLVMSupport SHARED Part.cpp)\ntarget_link_options(LLVMSupport PRIVATE -Wl,-z,defs)\n"
    shared += "target_compile_options(LLVMSupport PRIVATE -fno-exceptions)\n"
    add_library(team, "Support", "set(CMAKE_CXX_FLAGS -fPIC)\n")
    team.commit({"llvm/lib/Support/CMakeLists.txt": shared})
    assert (team.builder().build("--full") / "lib/libLLVMSupport.so").exists()


@pytest.mark.slow
def test_a_precompiled_header_that_would_wait_for_its_own_user(team):
    add_library(team, "IR", "add_custom_target(intrinsics_gen DEPENDS LLVMIR)\n")
    builder = team.builder()
    assert "built without them" in builder("llvm-build", "--full").check().stderr
    assert "libLLVMIR.a" in libraries(builder.build())


def test_commits_that_cannot_be_built(team, server):
    builder = team.pinner()
    git(team.repository, "tag", "--annotate", "--message=A release", "v1")
    tag = git(team.repository, "rev-parse", "v1")
    git(team.repository, "rm", "-r", "cmake")
    for commit, words in {"1234abcd" * 5: "cannot fetch", tag: "is a tag", team.commit({}): "not a commit of"}.items():
        builder.set(llvm={"commit": commit})
        builder("toolchain-lock").check()
        builder("llvm-build").refused(1, words)
        assert list(builder.cache.glob("llvm-builds/*/*")) == []

    builder.set(llvm={"repository": server.url.replace("://", "://someone:s3cret@")})
    assert "s3cret" not in builder("llvm-build").refused(1, "cannot fetch").stderr
    assert "s3cret" not in builder("llvm-build", "--dry-run").check().stdout
    assert run("grep", "-rl", "s3cret", builder.cache, builder / "toyforge.lock").stdout == ""


def test_a_repository_whose_object_is_not_what_its_name_says(team):
    builder = team.pinner()
    real, other = (git(team.repository, "rev-parse", f"main:llvm/lib/{name}.cpp") for name in ("Base", "Extra"))
    objects = team.repository / ".git/objects"
    (objects / other[:2] / other[2:]).replace(objects / real[:2] / real[2:])
    git(team.repository, "hash-object", "-w", "llvm/lib/Extra.cpp")
    builder("llvm-build").refused(1, "cannot fetch")
    assert list(builder.cache.glob("llvm-builds/*/src")) == []


def test_init_turns_a_tag_into_its_commit(team):
    git(team.repository, "tag", "--annotate", "--message=A release", "v1")
    member = team.member("member")
    member("init", "--repository", team.repository, "--commit", "abc123").refused(2, "40 digits")
    assert not (member / "toyforge.yaml").exists()
    member("init", "--repository", "../../llvm project", "--commit", "v1").check()
    assert member.lock["pin"] == {"commit": git(team.repository, "rev-parse", "main")}


def test_init_takes_the_commit_of_a_submodule_that_is_not_checked_out(team):
    member, commit, url = team.member("member"), "1234abcd" * 5, "git@git.example:someone/llvm-project.git"
    git(member / ".", "init")
    git(member / ".", "update-index", "--add", "--cacheinfo", f"160000,{commit},third party/llvm")
    (member / ".gitmodules").write_text(f'[submodule "llvm"]\npath = third party/llvm\nurl = {url}\n')
    member("init").check()
    assert yaml.safe_load((member / "toyforge.yaml").read_text())["llvm"] == {"repository": url, "commit": commit}
    assert f"source:   {url}\n" in member("llvm-build", "--dry-run").check().stdout
