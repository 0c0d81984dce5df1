"""One member builds the pinned LLVM and publishes it, and the others download it."""

import json
import shutil

import pytest
from support import nginx as web
from support.checkout import Checkout
from support.harness import on_a_small_disk, run
from support.server import serve
from support.team import Team
from support.tiny_llvm import TinyLLVM, greeting

from toyforge.base.files import sha256_of
from toyforge.base.machine import HOST


@pytest.fixture
def nginx(tmp_path):
    with web.serve(tmp_path / "nginx") as running:
        yield running


@pytest.fixture(scope="module")
def built(tmp_path_factory, prebuilt):
    """A team, and its member who has built the pinned LLVM."""
    folder = tmp_path_factory.mktemp("built")
    with serve(folder / "served") as server:
        team = Team.set_up(TinyLLVM.set_up(Checkout.copy_to(folder / "clone"), server), prebuilt, folder)
    builder = team.builder()
    builder.build()
    return team, builder


def published(member):
    return member.lock["platforms"][HOST.conda_name].get("published", {}).get("sha256")


def through(url):
    return {"env": {"TOYFORGE_TOOLCHAIN_STORE": url}}


def test_the_whole_route_through_nginx(team, nginx):
    private = nginx.url(password=web.PASSWORD)
    builder = team.builder("--store", private)
    said = [builder("test").refused(1, "not built yet", "CPU hours", "llvm-build")]
    assert not (builder.work / "src").exists()
    builder("toolchain-publish").refused(1, "not built yet")
    said += [builder("llvm-build").check(), builder("test").check()]
    said.append(builder("toolchain-publish", **through(nginx.url(password="s3cret/guess"))).refused(1, "401"))
    assert published(builder) is None
    said.append(builder("toolchain-publish", **through(private)).check())
    assert [sha256_of(file) for file in nginx.stored] == [published(builder)]
    assert "Already published" in builder("toolchain-publish", **through(private)).check().stderr

    shutil.rmtree(team.repository)
    student = team.member("student", builder)
    said.append(student("test").refused(1, "401", "TOYFORGE_TOOLCHAIN_STORE"))
    said.append(student("test", **through(private)).check())
    assert said[-1].stdout.endswith("1 passed, 0 failed\n")
    assert student.lock == builder.lock
    assert not (student.cache / "llvm-builds").exists()
    assert list(student.cache.glob("downloads/*")) == []

    assert [each.stderr for each in said if "s3cret" in each.stdout + each.stderr] == []
    assert run("grep", "-rl", "s3cret", team.folder / "builder", team.folder / "student").stdout == ""


@pytest.fixture(params=["folder", pytest.param("web", marks=pytest.mark.slow)])
def store(request, tmp_path):
    """A store's address, and the folder that gets its files."""
    if request.param == "folder":
        return str(tmp_path / "store"), tmp_path / "store"
    nginx = request.getfixturevalue("nginx")
    return nginx.url(password=web.PASSWORD), nginx.folder / "files/store"


def test_a_damaged_file_and_a_missing_one(join, store):
    address, folder = store
    options, builder = through(address), join("builder")
    builder("toolchain-publish", **options).check()
    student = join("student", builder)
    (file,) = folder.iterdir()
    whole = file.read_bytes()

    for damaged in (whole[:-1], whole[:100] + bytes([whole[100] ^ 1]) + whole[101:]):
        file.write_bytes(damaged)
        student("test", **options).refused(1, "SHA-256 that the lock records", "toolchain-publish")
    student("llvm-build", **options).refused(1, "SHA-256 that the lock records", "--no-fetch")
    builder("toolchain-publish", **options).check()
    assert file.read_bytes() == whole

    file.unlink()
    student("test", **options).refused(1, "the store has no", "not built yet")
    assert student.installed == []
    assert not (student.cache / "llvm-builds").exists()
    builder("toolchain-publish", **options).check()
    assert greeting(student("llvm-build", **options).check().stdout.strip()) == "hello"
    assert not (student.cache / "llvm-builds").exists()


@pytest.mark.slow
def test_a_store_that_answers_403_for_a_missing_file(join, nginx):
    secretive, builder = through(nginx.url("secretive", web.PASSWORD)), join("builder")
    builder("toolchain-publish", **through(nginx.url(password=web.PASSWORD))).check()
    join("student", builder)("test", **secretive).refused(1, "the store has no", "403", "not built yet")
    assert "publishing it again" in builder("toolchain-publish", **secretive).check().stderr


def test_two_publishers_at_once_whose_builds_differ(join, store):
    address, folder = store
    first, second = join("first"), join("second")
    for member, byte in ((first, b"1"), (second, b"2")):
        member.set(toolchain_store=address)
        (member.installed[0] / "stamp").write_bytes(byte * 20_000_000)
    processes = [member.checkout.start("toolchain-publish") for member in (first, first, second)]
    assert [(process.communicate()[1], process.returncode)[1] for process in processes] == [0, 0, 0]
    assert sorted(map(sha256_of, folder.iterdir())) == sorted([published(first), published(second)])

    for member, byte in ((first, b"1"), (second, b"2")):
        student = join(f"student {byte.decode()}", member)
        student("toolchain-install").check()
        assert (student.installed[0] / "stamp").read_bytes()[:1] == byte


@pytest.mark.slow
def test_a_store_that_does_not_take_the_file_leaves_the_lock_alone(join, nginx, tmp_path):
    builder = join("builder")
    builder("toolchain-publish").refused(2, "toolchain_store")
    for place, words in {"small": "413", "forgetful": "does not serve it", "readonly": "405"}.items():
        builder("toolchain-publish", **through(nginx.url(place, web.PASSWORD))).refused(1, "cannot upload", words)
    builder("toolchain-publish", **through(str(tmp_path / "not mounted/store"))).refused(2, "no folder")
    (disk := tmp_path / "disk").mkdir()
    env = builder.checkout.env | through(str(disk))["env"]
    full = run(*on_a_small_disk(disk, "4k"), *builder.checkout.argv("toolchain-publish"), cwd=builder / ".", env=env)
    full.refused(1, "No space left")
    assert published(builder) is None
    builder("toolchain-publish", **through(nginx.url("moved", web.PASSWORD))).check()
    assert [sha256_of(file) for file in nginx.stored] == [published(builder)]


def test_what_was_published_serves_only_its_own_pin(join, tmp_path):
    builder = join("builder")
    builder.set(toolchain_store=str(tmp_path / "store"))
    builder("toolchain-publish").check()
    earlier = builder.lock["platforms"][HOST.conda_name]["published"]
    builder("toolchain-lock").check()
    assert published(builder) == earlier["sha256"]

    builder.set(llvm={"options": {"LLVM_ENABLE_ASSERTIONS": False}})
    builder("toolchain-lock").check()
    assert published(builder) is None
    # As a careless merge would leave it.
    merged = builder.lock
    merged["platforms"][HOST.conda_name]["published"] = earlier
    (builder / "toyforge.lock").write_text(json.dumps(merged))
    student = join("student", builder)
    student("test").refused(1, "contradicts itself", "built from another pin", "toolchain-lock")
    assert f"dropped the published hash {earlier['sha256']}" in student("toolchain-lock").check().stderr
    student("test").refused(1, "not built yet")
