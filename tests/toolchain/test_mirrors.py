"""Installing and locking from a mirror that misbehaves, with tiny packages."""

import json
import re
import signal
import socket
from itertools import repeat

import pytest
from support.harness import on_a_small_disk, processes_mentioning, run, wait_until
from support.proxy import run_proxy
from support.tiny_channel import LOCK, publish

from toyforge.base.machine import HOST


def installs(checkout, cache, **env):
    result = checkout("toolchain-install", env=env).check()
    assert next(cache.glob("toolchains/*/bin/lld")).read_text() == "linker"
    return result


def test_an_install_outlasts_faults(checkout, server, cache):
    server.faults = iter([503, "cut", 429, "hang up", "cut unannounced", "cut", 502])
    assert "trying again" in installs(checkout, cache).stderr
    assert any(start for _, start in server.requests)


def test_locking_outlasts_faults_and_reads_each_index_once(checkout, server, cache):
    expected = json.loads((checkout / LOCK).read_text())
    (checkout / LOCK).unlink()
    server.faults = iter([503, "cut"])
    checkout("toolchain-lock", "--update").check()
    assert json.loads((checkout / LOCK).read_text()) == expected
    assert [path for path, _ in server.requests].count("/conda-forge/noarch/repodata.json") == 1

    (server.folder / "conda-forge/noarch/repodata.json").write_text("<html>Please log in</html>")
    checkout("toolchain-lock", "--update").refused(1, "cannot read the index")


def test_a_mirror_that_does_not_answer(checkout, cache):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        closed = {"TOYFORGE_CONDA_MIRROR": f"http://127.0.0.1:{reserved.getsockname()[1]}"}
        checkout("build", env=closed).refused(1, "cannot download", "Check the network")
    assert list(cache.glob("toolchains/[!.]*")) == []


def test_the_next_install_keeps_what_had_arrived(checkout, server, cache):
    package = server.folder / f"conda-forge/{HOST.conda_name}/lld-21.1.8-0.conda"
    content = package.read_bytes()
    package.write_bytes(content[::-1])
    checkout("toolchain-install").refused(1, f"{package.name} does not have the SHA-256")
    assert list(cache.glob("toolchains/[!.]*")) == []
    kept = [path.name for path in cache.glob("toolchains/.staging/*/scratch/archives/*.conda")]
    package.write_bytes(content)
    server.requests.clear()
    installs(checkout, cache)
    assert not [path for path, _ in server.requests if path.endswith(tuple(kept))]


@pytest.mark.parametrize("scheme", ["", "file://"])
def test_a_folder_is_a_mirror_too(checkout, server, cache, scheme):
    installs(checkout, cache, TOYFORGE_CONDA_MIRROR=f"{scheme}{server.folder}")
    assert server.requests == []


def test_rattler_and_its_threads_stay_out_of_the_main_process(checkout, cache):
    python, *arguments = checkout.argv("toolchain-install")
    said = run(python, "-X", "importtime", *arguments, cwd=checkout.root, env=checkout.env).check().stderr
    assert {"invoke", "rattler"} & set(re.findall(r"\| +(\w+)", said)) == {"invoke"}


def test_an_install_through_socks_without_any_certificates(checkout, server, cache, tmp_path):
    with run_proxy() as proxy:
        proxies = {"all_proxy": f"socks5://{proxy.address}", "http_proxy": "", "no_proxy": "[::1]"}
        installs(checkout, cache, SSL_CERT_FILE=str(tmp_path / "none"), SSL_CERT_DIR=str(tmp_path / "none"), **proxies)
    assert set(proxy.ports) == {server.server_port}


@pytest.mark.parametrize("mirror", ["http://me:s3/cret@127.0.0.1", "me:cret@127.0.0.1/conda"])
def test_a_malformed_mirror(checkout, cache, mirror):
    result = checkout("toolchain-install", env={"TOYFORGE_CONDA_MIRROR": mirror}).refused(2, "conda_mirror is not")
    assert "cret" not in result.stderr


def test_a_mirror_gets_its_secrets_and_nobody_else_does(checkout, server, cache):
    (server.folder / "t").mkdir()
    (server.folder / "t/s3cret").symlink_to(server.folder)
    mirror = server.url.replace("//", "//me:s3cret@") + "/t/s3cret?key=s3cret"
    server.faults = repeat(403)
    assert "s3cret" not in checkout("toolchain-install", env={"TOYFORGE_CONDA_MIRROR": mirror}).refused(1, "403").stderr
    server.faults = iter(())
    checkout("toolchain-lock", "prebuilt", "--update", env={"TOYFORGE_CONDA_MIRROR": mirror}).check()
    installs(checkout, cache, TOYFORGE_CONDA_MIRROR=mirror)
    assert all(path.endswith("?key=s3cret") for path, _ in server.requests)
    assert set(server.authorizations) == {"Basic bWU6czNjcmV0"}
    stored = [path for path in (*cache.rglob("*"), checkout / LOCK) if path.is_file()]
    assert [path for path in stored if b"s3cret" in bytes(path) + path.read_bytes()] == []


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143), (signal.SIGKILL, -9)])
def test_a_signal_ends_a_stalled_install(checkout, server, cache, tmp_path, number, status):
    checkout.env["TOYFORGE_CONDA_MIRROR"] = server.url.replace("//", f"//me:{tmp_path.name}-s3cret@")
    server.faults = iter(["stall"])
    process = checkout.start("toolchain-install")
    wait_until(lambda: any(cache.glob("toolchains/.staging/*/scratch/unpacked")), "unpacking has begun")
    assert not processes_mentioning(f"{tmp_path.name}-s3cret")
    process.send_signal(number)
    _, stderr = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in stderr) == (status, False), stderr
    wait_until(lambda: not processes_mentioning(tmp_path), "the children have gone", seconds=30)
    assert list(cache.glob("toolchains/[!.]*")) == []
    if number == signal.SIGKILL:
        installs(checkout, cache)


@pytest.mark.slow
def test_a_disk_that_fills_while_unpacking_always_gives_status_1(checkout, server):
    cache = publish(checkout, server, padding=100)
    cache.mkdir()
    install = [*on_a_small_disk(cache, "20m"), *checkout.argv("toolchain-install")]
    for _ in range(3):
        run(*install, cwd=checkout.root, env=checkout.env).refused(1, "filled up", "Free some space")
