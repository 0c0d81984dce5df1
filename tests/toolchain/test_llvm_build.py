"""`llvm-build`, on a small real CMake project."""

import json
import tarfile

from support.harness import ROOT, processes_mentioning, run, toyforge, wait_until
from support.tiny_channel import add_packages, listed
from support.tiny_llvm import TinyLLVM, borrowed_tools, greeting, patch

from toyforge.base.files import sha256_of


def test_a_dry_run_shows_the_pin_and_changes_nothing(tmp_path):
    text = toyforge("llvm-build", "--dry-run", env={"TOYFORGE_HOME": str(tmp_path / "cache")}).check().stdout
    for words in (
        "21.1.4",
        "a01ad7e5167780c9",
        "Native;NVPTX;AMDGPU",
        "LLVM_ENABLE_ASSERTIONS=ON",
        "install-distribution",
    ):
        assert words in text
    assert not (tmp_path / "cache").exists()
    # Without these, add_mlir_aggregate refuses, and LLVM's own standalone example with it.
    assert "-DMLIR_INSTALL_AGGREGATE_OBJECTS=ON" in toyforge("llvm-build", "--dry-run", "--full").check().stdout


def test_from_nothing_with_the_locked_tools_killed_twice_on_the_way(checkout, server, cache, prebuilt):
    tiny = TinyLLVM.set_up(checkout, server, padding=2_000_000)
    add_packages(server, {"clangxx": borrowed_tools(prebuilt), "ninja": {}})
    checkout("toolchain-lock", "source", "--update").check()
    # A download reaches the disk a megabyte at a time.
    server.cut_after = 1_500_000
    server.may_go_on.clear()
    process = checkout.start("llvm-build")
    wait_until(lambda: any(path.stat().st_size for path in cache.glob("downloads/*.part")), "the download stalls")
    process.kill()
    process.communicate()
    (kept,) = (path.stat().st_size for path in cache.glob("downloads/*.part"))
    server.cut_after = None

    (hold := cache / "hold").touch()
    process = checkout.start("llvm-build")
    wait_until(hold.with_suffix(".reached").exists, "the build stalls", seconds=600)
    process.kill()
    process.communicate()
    wait_until(lambda: not processes_mentioning(cache), "the children have gone", seconds=30)
    assert listed(checkout) == []
    assert tiny.compiled() == ["Base", "Core", "Greet"]

    hold.unlink()
    prefix = tiny.build()
    assert (greeting(prefix), tiny.compiled()) == ("hello", [])
    assert [start for path, start in server.requests if path == "/tiny.tar.xz"] == [0, kept]
    assert "clang version 21" in run(prefix / "tools/bin/clang++", "--version").stdout
    assert not (tiny.work / "src/llvm/test").exists()
    (listing,) = listed(checkout)
    assert [listing[key] for key in ("name", "version", "assertions", "selected")] == ["source", "21.0.99", True, True]


def test_the_default_is_the_closure_and_full_reuses_it(tiny, tmp_path):
    (tiny.checkout / "toyforge.yaml").write_text("toolchain: prebuilt\n")
    prefix = tiny.build()
    assert sorted(path.name for path in prefix.glob("lib/*.a")) == ["libLLVMBase.a", "libMLIRCore.a"]
    assert (tiny.checkout / "toyforge.yaml").read_text() == "toolchain: prebuilt\n"
    tiny.compiled()
    assert tiny.build() == prefix
    assert (tiny.work / "build.log").read_text() == ""

    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(user NONE)\nfind_package(MLIR CONFIG REQUIRED)\n"
        "add_library(user INTERFACE)\nset_property(TARGET user PROPERTY LINK_LIBRARIES MLIRExtra)\n"
    )
    tools = prefix / "tools/bin"
    configure = [tools / "cmake", "-GNinja", f"-DCMAKE_MAKE_PROGRAM={tools}/ninja", f"-DCMAKE_PREFIX_PATH={prefix}"]
    configure += ["-S", tmp_path, "-B", tmp_path / "user"]
    assert "llvm-build --full" in " ".join(run(*configure).refused(1, "MLIRExtra").stderr.split())

    full = tiny.build("--full", "--prefix", tmp_path / "opt/llvm mlir")
    assert (full / "lib/libMLIRExtra.a").exists()
    assert tiny.compiled() == ["Extra"]


def test_sources_that_are_not_right(tiny, tmp_path):
    def build(path, sha256=None):
        return tiny.checkout("llvm-build", "--source", path, "--sha256", sha256 or sha256_of(path))

    build(tiny.archive, "0" * 64).refused(1, sha256_of(tiny.archive))
    build(tmp_path / "missing", "0" * 64).refused(2, "no file")
    (tmp_path / "cut.tar.xz").write_bytes(tiny.archive.read_bytes()[:-200])
    build(tmp_path / "cut.tar.xz").refused(1, "not a whole tar archive")
    with tarfile.open(tmp_path / "other.tar", "w") as tar:
        tar.add(ROOT / "LICENSE", "top/llvm/LICENSE")
    build(tmp_path / "other.tar").refused(1, "not LLVM's source")
    tiny.checkout("llvm-build", "--prefix", tmp_path).refused(2, "not empty")


def test_patches_give_toolchains_side_by_side_and_recompile_what_they_touch(tiny):
    patches = tiny.checkout / "llvm/patches"
    (patches / "2-first.patch").write_text(patch("hello", "hi") + patch("a", "b", "llvm/test/skipped.txt"))
    (patches / "10-second.patch").write_bytes(b"\xef\xbb\xbf" + patch("hi", "hey").replace("\n", "\r\n").encode())
    (patches / "11-third.optional.patch").write_text(patch("hey", "ho"))
    plain = tiny.build()
    tiny.compiled()

    patched = tiny.build("--patches")
    assert (greeting(plain), greeting(patched), tiny.compiled()) == ("hello", "hey", ["Base"])
    recorded = json.loads((patched / "toyforge-toolchain.json").read_text())["inputs"]["patches"]
    assert recorded[0] == {"name": "2-first.patch", "sha256": sha256_of(patches / "2-first.patch")}
    assert greeting(tiny.build("--patches", "--patch", "11")) == "ho"
    tiny.compiled()

    failure = "10-second.patch does not apply to llvm/lib/Base.cpp, hunk 1"
    tiny.checkout("llvm-build", "--patch", "10").refused(1, failure)
    assert tiny.compiled() == []
    assert greeting(tiny.build("--patch", "2-first")) == "hi"
    assert greeting(tiny.build("--full")) == "hello"


def test_patches_that_make_no_sense(tiny):
    for content, words in {
        "just words": "not a valid patch",
        patch("a", "b", "../outside/x"): "outside",
        patch("a", "b", "lib/X.cpp"): "a/mlir/lib",
    }.items():
        (tiny.checkout / "llvm/patches/1-bad.patch").write_text(content)
        tiny.checkout("llvm-build", "--patches").refused(1, words)


def test_a_compile_error_is_shown_and_a_toolchain_that_fails_its_probes_stays_invisible(tiny):
    (tiny.checkout / "llvm/patches/1-typo.patch").write_text(patch("hello", 'oops" typo "'))
    tiny.checkout("llvm-build", "--patches").refused(1, "Base.cpp:1:", "The full log is")
    tiny.checkout.edit("llvm/toolchains.yaml", "basic_probes: []", "basic_probes: [SDK]")
    tiny.checkout("llvm-build").refused(1, "did not pass the SDK probe")
    tiny.checkout("build", "--toolchain", "source").refused(1, "not installed", "llvm-build")
