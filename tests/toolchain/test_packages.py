"""Which conda packages a toolchain gets, and whether they work once installed, on a small real channel."""

import itertools
import json

import pytest
import zstandard
from support.harness import ROOT, run
from support.tiny_channel import LOCK, add_packages, installed, release

from toyforge.base.machine import HOST
from toyforge.toolchain.parts.kinds import PARTS

LIBRARY = [f"{name}-devel_{HOST.conda_name}" for name in ("libgcc", "libstdcxx")]


def offer_libraries(server, llvm):
    """Serve a release whose clang takes any of four C++ libraries."""
    add_packages(server, release(llvm), llvm)
    add_packages(server, {"clangxx": {f"lib/clang/{llvm[:2]}/file": b""}}, llvm, depends=LIBRARY)
    for version in ("13.4.0", "14.4.0", "15.1.0", "16.2.0"):
        files = {name: {f"lib/gcc/triple/{version}/include/c++/{name}": b""} for name in LIBRARY}
        add_packages(server, files, version)


def libraries_in(lock_file):
    return {name.split("-")[-2] for name in lock_file.read_text().split('"') if "-devel_" in name and ".conda" in name}


def allow_any_library(checkout):
    """Return the pins as they were."""
    pins = (checkout / "llvm/toolchains.yaml").read_text()
    checkout.edit("llvm/toolchains.yaml", "19: 14", "19: 99")
    return pins


# The parts' locks have no compiler, so nothing is compiled against their library.
COMPILING_LOCKS = sorted(lock for lock in (ROOT / "llvm/locks").iterdir() if lock.name.split(".")[0] not in PARTS)


@pytest.mark.parametrize("lock", COMPILING_LOCKS, ids=lambda path: path.stem)
def test_toyforges_own_locks_have_libstdcxx_14(lock):
    assert "14.4.0" in libraries_in(lock)


@pytest.mark.parametrize(
    ("llvm", "packages", "library"),
    [
        ("17.0.6", [], "13.4.0"),
        ("19.1.7", [], "14.4.0"),
        ("22.1.1", [f"--package={name}=15" for name in LIBRARY], "15.1.0"),
    ],
)
def test_a_release_gets_the_library_that_fits_it(project, server, llvm, packages, library):
    offer_libraries(server, llvm)
    project("init", "--llvm", llvm, *packages).check()
    assert libraries_in(project.cwd / "toyforge.lock") == {library}
    if packages:
        assert "too new" not in project("doctor").stdout


@pytest.mark.slow
def test_a_projects_lock_keeps_its_library_until_the_update_that_doctor_names(project, server):
    offer_libraries(server, "20.1.1")
    pins, lock = allow_any_library(project), project.cwd / "toyforge.lock"
    project("init", "--llvm", "20.1.1").check()
    before = installed(project), lock.read_bytes()
    (project / "llvm/toolchains.yaml").write_text(pins)

    project("toolchain-lock").check()
    assert (installed(project), lock.read_bytes()) == before
    assert libraries_in(lock) == {"16.2.0"}
    assert "toolchain-lock --update" in project("doctor").stdout
    add_packages(server, {"gtest": {}})
    with (project.cwd / "toyforge.yaml").open("a") as settings:
        settings.write("packages: [gtest]\n")
    project("toolchain-lock").check()
    assert libraries_in(lock) == {"16.2.0"}
    project("toolchain-lock", "--update").check()
    assert libraries_in(lock) == {"14.4.0"}


@pytest.mark.parametrize("has_own_lock", [True, False])
@pytest.mark.slow
def test_a_toolchain_is_updated_where_that_can_be_done_and_serves_until_then(
    checkout, server, cache, tmp_path, has_own_lock
):
    def relock():
        if has_own_lock:
            checkout("toolchain-lock", "prebuilt", "--update").check()

    (checkout / LOCK).unlink()
    offer_libraries(server, "21.1.8")
    pins = allow_any_library(checkout)
    relock()
    earlier = installed(checkout)
    archive = checkout("toolchain-export", "--output", tmp_path).check().stdout.strip()
    checkout("toolchain-remove", "prebuilt").check()
    (checkout / "llvm/toolchains.yaml").write_text(pins)
    relock()

    checkout("toolchain-import", archive).check()
    assert "libstdc++ is too new" in checkout("doctor").stdout
    server.faults = itertools.repeat(403)
    assert "has an update" in checkout("toolchain-use", "prebuilt").check().stderr
    assert installed(checkout) == earlier
    server.faults, server.requests = iter(()), []
    assert "has an update" in checkout("toolchain-use", "prebuilt").check().stderr
    assert server.requests == []

    assert [path.name for path in installed(checkout).glob("lib/gcc/*/*")] == ["14.4.0"]
    assert "too new" not in checkout("doctor").stdout
    assert installed(checkout, "--name", earlier.name) == earlier


def test_a_python_package_that_arrives_before_python(project, server, tmp_path):
    # Of these small packages, the largest eight are downloaded first.
    ballast = {f"ballast{number}": {f"ballast/{number}": bytes(range(256))} for number in range(8)}
    add_packages(server, ballast)
    add_packages(server, {"python": {"bin/python3.12": b'#!/bin/sh\necho "${0##*/} ${1##*/} $2"\n'}}, "3.12.1")
    script = b"#!/toyforge-relocatable/bin/python3.12\n"
    files = {"site-packages/binder.py": bytes(range(256)) * 2, "python-scripts/binder": script}
    (server.folder / "conda-forge/noarch/repodata.json").unlink()
    add_packages(server, {"binder": files}, subdir="noarch", noarch="python", depends=["python", *ballast])
    project("init", "--package", "binder").check()
    server.faults = itertools.repeat("slow")
    moved = installed(project).rename(tmp_path / "some where")
    assert (moved / "lib/python3.12/site-packages/binder.py").is_file()
    assert run(moved / "bin/binder", "two words").stdout == "python3.12 binder two words\n"


def test_packages_that_share_a_path_are_installed_as_by_one_install(project, server):
    contents = {name: {"share/both": name.encode(), f"share/{name}": b""} for name in ("first", "second")}
    add_packages(server, contents | {"third": {"share/third": b""}})
    project("init", *(f"--package={name}" for name in ("first", "second", "third"))).check()
    folder = installed(project)
    assert {path.name for path in (folder / "share").iterdir()} == {"both", "first", "second", "third"}
    assert {path.read_bytes() for path in folder.rglob("both")} == {b"first", b"second"}
    assert [path.name for path in folder.glob(".*")] == []


def test_a_pkg_config_file_leads_to_its_own_toolchain(project, server):
    add_packages(server, {"abacus": {"lib/pkgconfig/abacus.pc": b"prefix=/toyforge-relocatable\n"}})
    project("init", "--package", "abacus").check()
    assert (installed(project) / "lib/pkgconfig/abacus.pc").read_text() == "prefix=${pcfiledir}/../..\n"


def test_bison_finds_its_files_at_any_path(project, server, tmp_path):
    bison = {"bin/bison": b'#!/bin/sh\n"$M4" "$BISON_PKGDATADIR/skeleton"\n', "share/bison/skeleton": b"a parser"}
    add_packages(server, {"m4": {"bin/m4": b'#!/bin/sh\ncat "$1"\n'}})
    add_packages(server, {"bison": bison}, depends=["m4"])
    project("init", "--package", "bison").check()
    moved = installed(project).rename(tmp_path / "some where")
    (tmp_path / "link").symlink_to(moved / "bin/bison")
    assert run(tmp_path / "link").check().stdout == "a parser"


def test_a_lock_must_have_what_its_packages_depend_on(project, server):
    old = add_packages(server, {"base": {}}, "1.0")
    add_packages(server, {"base": {}}, "2.0")
    add_packages(server, {"top": {}}, depends=["base >=2", "__glibc"], constrains=["unused <1"])
    project("init", "--package", "top").check()
    file = project.cwd / "toyforge.lock"
    lock = json.loads(file.read_text())
    conda = lock["platforms"][HOST.conda_name]["conda"]
    others = [each for each in conda["packages"] if not each["file"].startswith("base-")]
    ((name, record),) = old.items()
    older = {"subdir": HOST.conda_name, "file": name, "sha256": record["sha256"], "size": record["size"]}
    for packages, words in ((others, "which the lock lacks"), ([older, *others], "the lock has base-1.0")):
        conda["packages"] = packages
        file.write_text(json.dumps(lock))
        project("toolchain-install").refused(1, "top-21.1.8-0.conda needs base >=2", words, "toolchain-lock --update")

    # The channel corrects the package's own words, as conda-forge does.
    index = server.folder / "conda-forge" / HOST.conda_name / "repodata.json.zst"
    index.write_bytes(zstandard.compress(zstandard.decompress(index.read_bytes()).replace(b"base >=2", b"base")))
    assert "warning" not in project("toolchain-install").check().stderr
    project("toolchain-remove", "pinned").check()
    index.unlink()
    assert "needs base >=2" in project("toolchain-install").check().stderr
