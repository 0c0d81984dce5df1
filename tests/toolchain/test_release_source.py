"""The source that parts are built from is verified by its files, however they are packed."""

import shutil
import tarfile
from dataclasses import replace

import pytest
import yaml
from support.harness import ROOT

from toyforge.base.errors import ArchiveError, ChecksumError, DownloadError, UsageError
from toyforge.base.files import sha256_of
from toyforge.toolchain.model import Manifest
from toyforge.toolchain.parts.release_source import release_source
from toyforge.toolchain.parts.source_files import digest_of
from toyforge.toolchain.site import Site

USED = "mlir/python/mlir/ir.py"
FILES = {USED: "pass\n", "third-party/unittest/a.h": "", "clang/a.cpp": ""}


def tree(folder, changes=None):
    for name, text in (FILES | (changes or {})).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
    return folder


def pack(archive, changes=None):
    archive.parent.mkdir(parents=True, exist_ok=True)
    with tarfile.open(archive, "w:" + archive.suffix[1:]) as tar:
        tar.add(folder := tree(archive.with_name("packing"), changes), "any top folder")
    shutil.rmtree(folder)
    return archive


@pytest.fixture
def site(tmp_path, server):
    official = pack(server.folder / "llvmorg-7.1.2.tar.gz")
    other = pack(server.folder / "llvmorg-9.0.0.tar.gz", {USED: "nine"})
    catalog = yaml.safe_load((ROOT / "llvm/toolchains.yaml").read_text())
    catalog["release_sources"] = {
        "7.1.2": {"url": f"{server.url}/{official.name}", "files": digest_of(tree(tmp_path / "seven"))},
        "8.1.0": {"url": f"{server.url}/none", "files": digest_of(tree(tmp_path / "eight", {USED: "eight"}))},
        "9.0.0": {"url": f"{server.url}/{other.name}", "sha256": sha256_of(other)},
    }
    (tmp_path / "toolchains.yaml").write_text(yaml.safe_dump(catalog, sort_keys=False))
    return Site(tmp_path, tmp_path / "a cache")


def fetched(site, place=None, version="7.1.2"):
    manifest = Manifest("a", "prebuilt", version, "linux-64", assertions=False, rtti=True, inputs={}, identity="")
    folder = release_source(replace(site, llvm_source=place and str(place)), manifest)
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.*")}


def test_it_is_downloaded_once_and_only_the_used_files_stay(site, server):
    assert fetched(site) == fetched(site) == {USED: "pass\n", "third-party/unittest/a.h": ""}
    assert len(server.requests) == 1
    assert list(site.downloads.iterdir()) == []


@pytest.mark.parametrize("name", ["my llvm.tar.xz", "mirror/llvm-toolchain-7_7.1.2.orig.tar.bz2"])
def test_a_repack_serves_as_a_file_or_from_a_folder(site, server, tmp_path, name):
    pack(tmp_path / name, {"clang/a.cpp": None, "debian/rules": "", "mlir/python/._ir.py": "an archiver's"})
    assert fetched(site, tmp_path / name.partition("/")[0])[USED] == "pass\n"
    assert server.requests == []


def test_so_does_an_unpacked_tree_and_it_serves_its_whole_major(site, tmp_path):
    assert fetched(site, tmp_path / "seven", "7.1.0")[USED] == "pass\n"


@pytest.mark.parametrize("name", ["llvm-project-7.1.2.src.tar.xz", "llvmorg-7.1.2/llvm-project-7.1.2.src.tar.xz"])
def test_a_mirror_may_have_it_under_llvms_own_names(site, server, name):
    pack(server.folder / "mirror" / name)
    assert fetched(site, f"{server.url}/mirror")[USED] == "pass\n"


@pytest.mark.parametrize("changes", [{USED: "pass \n"}, {USED: None}, {"mlir/python/mlir/more.py": ""}], ids=str)
def test_other_files_are_refused_and_not_kept(site, tmp_path, changes):
    with pytest.raises(ChecksumError, match=r"are not those of LLVM 7\.1\.2"):
        fetched(site, pack(tmp_path / "a.tar.gz", changes))
    assert list(site.cache.glob("toyforge-sources/*")) == []


def test_another_release_is_named(site, tmp_path):
    with pytest.raises(ChecksumError, match=r"source of LLVM 8\.1\.0, and this toolchain needs that of 7\.1\.2"):
        fetched(site, tmp_path / "eight")


def test_where_the_files_are_not_known_only_the_official_archive_serves(site, tmp_path):
    with pytest.raises(ChecksumError, match="the one archive"):
        fetched(site, pack(tmp_path / "a.tar.xz", {USED: "nine"}), "9.0.0")
    assert fetched(site, version="9.0.0")[USED] == "nine"


def test_a_place_without_the_source_is_explained(site, server, tmp_path):
    with pytest.raises(UsageError, match="no such file or folder"):
        fetched(site, tmp_path / "gone")
    with pytest.raises(UsageError, match=r"no archive of LLVM 7\.1\.2"):
        fetched(site, tmp_path / "seven/clang")
    with pytest.raises(ArchiveError, match="not a whole tar archive"):
        fetched(site, tmp_path / "toolchains.yaml")
    with pytest.raises(DownloadError) as failure:
        fetched(site, f"{server.url}/empty")
    assert "TOYFORGE_LLVM_SOURCE" in failure.value.remedy
