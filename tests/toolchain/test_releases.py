"""Releases outside the catalog: choosing one by its number, listing them, and reading what each holds."""

import itertools
import json
import shutil
import tarfile

import pytest
from support.harness import toyforge
from support.tiny_channel import add_packages, installed, listed, release

from toyforge.base.errors import ChecksumError, DownloadError, UnsolvableError, UsageError
from toyforge.base.machine import HOST
from toyforge.container.image import development_recipe
from toyforge.project.clean import clean_cache
from toyforge.toolchain import install, inventory
from toyforge.toolchain.conda.package_files import files_in
from toyforge.toolchain.release_contents import contents_of
from toyforge.toolchain.releases import Release, channel_releases, known_releases
from toyforge.toolchain.resolve import Resolver
from toyforge.toolchain.site import Site

LLVM_FILES = {
    "include/llvm/IR/Value.h": b"class Value; // Remark\n/* Long\nRemark */\n"
    b'Url("a://b", AfterUrl, \'"\', 0x1F); // "Remark',
    "include/clang/Other.h": b"Elsewhere",
    "lib/cmake/llvm/LLVMExports.cmake": b"add_library(LLVMCore STATIC IMPORTED)\nadd_executable(opt IMPORTED)\n",
}
MLIR_FILES = {
    "include/mlir/Ops.td": b"class Op<int n>;\ndef Pure : Op<1> { code c = [{ class Inner; // Remark }]; }\n"
    b'multiclass Pair {}\ndefvar width = "def Quoted";\n// def Remark;\n',
    "include/mlir-c/IR.h.inc": b"mlirCreate",
    "lib/cmake/mlir/MLIRTargets.cmake": b"add_library(MLIRIR SHARED IMPORTED)\nadd_library(${name} STATIC)\n",
}


@pytest.fixture
def site(checkout, cache, server):
    return Site(checkout / "llvm", cache, server.url)


def offer(server, version, without=()):
    packages = {name: files for name, files in release(version).items() if name not in ("ninja", *without)}
    extras = {"llvmdev": LLVM_FILES, "mlir": MLIR_FILES}
    add_packages(server, {name: files | extras.get(name, {}) for name, files in packages.items()}, version)


def downloads(server):
    return sorted(path.rpartition("/")[2] for path, _ in server.requests if path.endswith(".conda"))


def test_a_major_stays_fixed_and_all_its_names_work_offline(checkout, server, site):
    for version in ("19.1.2", "19.1.10"):
        offer(server, version)
    prefix = installed(checkout, "Prebuilt-19")
    offer(server, "19.1.11")
    server.requests.clear()

    resolver = Resolver(site, setting="prebuilt-19.1.10")
    assert [install.ensure(resolver.resolve(name)).prefix for name in ("prebuilt-19", None)] == [prefix, prefix]
    assert [resolver.resolve(name).name for name in ("prebuilt-21", "prebuilt-21.1.8")] == ["prebuilt", "prebuilt"]
    assert known_releases(site) == [
        Release(19, "19.1.10", "prebuilt-19", True),
        Release(21, "21.1.8", "prebuilt", True),
    ]
    inventory.remove(resolver, "prebuilt-19.1.10")
    listings = [
        (each.name, each.version, each.selected, each.installed) for each in inventory.list_toolchains(resolver)
    ]
    assert listings == [("prebuilt", "21.1.8", False, False), ("prebuilt-19", "19.1.10", True, False)]
    assert server.requests == []
    assert installed(checkout, "prebuilt-19") == prefix


def test_the_channel_gives_the_best_of_each_major_that_can_be_installed(server, site):
    offer(server, "17.0.6")
    offer(server, "17.0.7", without=["mlir"])
    offer(server, "18.1.8", without=["mlir", "lld"])
    offer(server, "20.1.0.rc3")
    offer(server, "22.1.0", without=["clangxx"])
    offer(server, "23.1.0", without=["llvmdev"])
    add_packages(server, {"llvmdev": {}}, "23.1.0", depends=["withdrawn"])
    offer(server, "21.1.9")
    assert channel_releases(site) == [
        Release(17, "17.0.6", "prebuilt-17", True),
        Release(18, "18.1.8", "prebuilt-18", False),
        Release(21, "21.1.8", "prebuilt", True),
    ]
    with pytest.raises(UnsolvableError, match=r"no LLVM 17\.0\.1") as refusal:
        install.ensure(Resolver(site).resolve("prebuilt-17.0.1"))
    assert refusal.value.details == "With MLIR, it has 17.0.6, 21.1.9. Without MLIR, it has 17.0.7, 18.1.8."
    assert [each.name for each in known_releases(site)] == ["prebuilt"]
    with pytest.raises(UsageError) as misspelt:
        Resolver(site).resolve("prebuilt-17.0")
    assert "whole version" in misspelt.value.remedy


def test_a_channel_that_cannot_be_reached_is_an_error(server, site):
    server.faults = itertools.repeat(403)
    with pytest.raises(DownloadError, match="403"):
        channel_releases(site)


def test_llvm_alone_with_the_clang_of_another_release(server, site):
    offer(server, "14.0.6", without=["mlir"])
    add_packages(server, {"clang-18": {"bin/clang-18": b"borrowed"}}, "18.1.8")
    system = ("sysroot", "binutils_impl", "libstdcxx-devel", "libgcc-devel")
    for version in ("12.4.0", "13.4.0"):
        add_packages(server, {f"{name}_{HOST.conda_name}": {name: version.encode()} for name in system}, version)
    toolchain = install.ensure(Resolver(site).resolve("prebuilt-14"))
    assert str(toolchain) == "LLVM 14.0.6 (prebuilt-14)"
    assert (toolchain.prefix / "bin/clang++").read_text() == "borrowed"
    assert (toolchain.prefix / "libstdcxx-devel").read_text() == "12.4.0"
    assert known_releases(site)[0] == Release(14, "14.0.6", "prebuilt-14", False)


def test_an_image_gets_the_lock_that_was_solved_here(checkout, server, site, tmp_path):
    offer(server, "18.1.8", without=["mlir"])
    recipe, inside = development_recipe(checkout.root, Resolver(site).resolve("prebuilt-18"))
    offer(server, "18.1.9", without=["mlir"])
    name = f"llvm/locks/prebuilt-18.{HOST.conda_name}.json"
    shutil.copyfile(recipe.files[name], checkout / name)
    in_image = Site(site.data, tmp_path / "image's cache", server.url)
    built = install.install(Resolver(in_image).resolve(recipe.toolchain_name)).manifest
    assert (built.id, built.version, built.has_mlir) == (inside.manifest.id, "18.1.8", inside.manifest.has_mlir)


@pytest.mark.slow
def test_a_version_its_major_and_a_pin_share_one_toolchain(project, server):
    offer(server, "18.1.8", without=["mlir"])
    prefix = installed(project, "prebuilt-18.1.8")
    add_packages(server, {"ninja": {}}, "30.0")
    assert installed(project, "prebuilt-18") == prefix
    project("init", "--llvm", "18.1.8").check()
    assert installed(project) == prefix
    assert len(listed(project)) == 1


@pytest.mark.slow
def test_an_imported_release_needs_no_lock_and_no_network(checkout, server, cache, tmp_path):
    offer(server, "17.0.6")
    archive = checkout("toolchain-export", "prebuilt-17", "--output", tmp_path).check().stdout.strip()
    shutil.rmtree(cache)
    server.requests.clear()
    checkout("toolchain-import", archive).check()
    assert installed(checkout, "prebuilt-17").parent == cache / "toolchains"
    assert server.requests == []


def test_contents_come_from_two_packages_or_from_the_toolchain_and_are_kept(server, site, cache):
    offer(server, "17.0.6")
    wanted = Release(17, "17.0.6", "prebuilt-17", True)
    contents = contents_of(site, wanted)
    assert contents.headers == {"llvm/IR/Value.h", "mlir/Ops.td", "mlir-c/IR.h.inc"}
    assert contents.libraries == {"LLVMCore", "opt", "MLIRIR"}
    assert contents.records == {"Op", "Pure", "Pair", "width"}
    assert {"Value", "AfterUrl", "Pure", "Inner", "mlirCreate"} <= contents.words
    assert not {"Remark", "Long", "Elsewhere", "0x1F", "LLVMCore"} & contents.words
    assert downloads(server) == ["llvmdev-17.0.6-0.conda", "mlir-17.0.6-0.conda"]
    (stored,) = (cache / "toyforge-contents").iterdir()
    assert not {"toolchains", "toyforge-locks"} & {path.name for path in cache.iterdir()}

    install.ensure(Resolver(site).resolve(wanted.name))
    server.requests.clear()
    stored.write_text("cut sh")
    assert contents_of(site, wanted) == contents
    stored.write_text(json.dumps(json.loads(stored.read_text()) | {"records": "Kept"}))
    assert contents_of(site, wanted).records == {"Kept"}
    assert server.requests == []
    clean_cache(cache)
    assert not stored.exists()


def test_a_package_with_another_hash_is_not_read(server, site, cache):
    (server.folder / f"conda-forge/{HOST.conda_name}/mlir-21.1.8-0.conda").write_bytes(b"other")
    with pytest.raises(ChecksumError):
        contents_of(site, known_releases(site)[0])
    assert list((cache / "toyforge-contents").iterdir()) == []


def test_the_older_format_of_packages_is_read_too(tmp_path):
    (header := tmp_path / "header").write_bytes(b"text")
    with tarfile.open(archive := tmp_path / "llvmdev-11.1.0-0.tar.bz2", "w:bz2") as tar:
        for name in ("lib/libLLVM.a", "include/llvm/Pass.h"):
            tar.add(header, name)
    assert list(files_in(archive, ("include/llvm/",))) == [("include/llvm/Pass.h", b"text")]


@pytest.mark.slow
def test_a_real_release_from_before_the_oldest_clang_builds_a_project(tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(old C CXX)\nfind_package(LLVM 14.0 REQUIRED CONFIG)\n"
        "include_directories(${LLVM_INCLUDE_DIRS})\nadd_executable(old old.cpp)\n"
        "target_link_libraries(old LLVMSupport)\nenable_testing()\nadd_test(old old)\n"
    )
    # This header uses uintptr_t, and does not include <cstdint>.
    (project / "old.cpp").write_text(
        '#include "llvm/Support/Signals.h"\nint main() { llvm::sys::RunInterruptHandlers(); }\n'
    )
    env = {"TOYFORGE_HOME": str(tmp_path / "cache")}
    result = toyforge("test", "--toolchain", "prebuilt-14", cwd=project, env=env).check()
    assert result.stdout.endswith("1 passed, 0 failed\n")

    (project / "new.c").write_text("int first(int *all) { return *all; }")
    with (project / "CMakeLists.txt").open("a") as lists:
        lists.write('add_test(ir sh -xc "clang -S -emit-llvm -o - ${CMAKE_SOURCE_DIR}/new.c | llvm-as -o /dev/null")\n')
    toyforge("test", "--toolchain", "prebuilt-14", cwd=project, env=env).refused(1, "has clang 18, whose IR")
    shutil.rmtree(tmp_path / "cache")
