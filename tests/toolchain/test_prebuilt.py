"""Installing, choosing and removing the prebuilt toolchain, in an empty cache."""

import json
import os
import re
import signal
import socket

import pytest
from support.harness import processes_mentioning, require, run, unavailable, wait_until
from support.tiny_channel import LOCK


def installed(checkout):
    return [each for each in json.loads(checkout("toolchain-list", "--json").check().stdout) if each["installed"]]


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


def test_interrupted_then_installed_twice_at_once_then_used_offline_then_moved(checkout, closed_port, tmp_path):
    cache = checkout.use_empty_cache()
    for number, status, stage in [(signal.SIGINT, 130, "scratch/archives/*"), (signal.SIGKILL, -9, "prefix/lib")]:
        process = checkout.start("toolchain-install")
        wait_until(lambda stage=stage: any(cache.glob(f"toolchains/.staging/*/{stage}")), "the install is under way")
        process.send_signal(number)
        _, stderr = process.communicate(timeout=60)
        assert (process.returncode, "Traceback" in stderr) == (status, False), stderr
        assert installed(checkout) == []
        wait_until(lambda: not processes_mentioning(tmp_path), "the children have gone", seconds=5)

    processes = [checkout.start("toolchain-install") for _ in range(2)]
    assert "".join(process.communicate()[1] for process in processes).count("Installing LLVM/MLIR") == 1
    assert [process.returncode for process in processes] == [0, 0]
    (listing,) = installed(checkout)
    assert (listing["name"], listing["version"], listing["selected"]) == ("prebuilt", "21.1.8", True)

    checkout.env["TOYFORGE_CONDA_MIRROR"] = closed_port
    checkout("test-examples", "--chapter", "1").check()
    archive = checkout("toolchain-export", "--output", tmp_path).check().stdout.strip()
    checkout("toolchain-remove", "prebuilt").check()
    assert [path for path in (cache / "toolchains").rglob("*") if not path.is_dir()] == []

    checkout("toolchain-import", archive, "--prefix", tmp_path / "some where").check()
    checkout("toolchain-use", tmp_path / "some where").check()
    checkout("test-examples", "--chapter", "1").check()
    checkout("toolchain-remove", tmp_path / "some where").refused(2, "does not delete")


def test_no_network(checkout, closed_port):
    checkout.use_empty_cache()
    checkout("build", env={"TOYFORGE_CONDA_MIRROR": closed_port}).refused(1, "cannot download", "Check the network")
    assert installed(checkout) == []


def test_a_wrong_hash(checkout):
    checkout.use_empty_cache()
    lock = json.loads((checkout / LOCK).read_text())
    lock["packages"] = [min(lock["packages"], key=lambda package: package["size"]) | {"sha256": "0" * 64}]
    (checkout / LOCK).write_text(json.dumps(lock))
    checkout("toolchain-install").refused(1, "does not have the SHA-256")
    assert installed(checkout) == []


def test_a_disk_that_is_too_small(checkout):
    cache = checkout.use_empty_cache()
    cache.mkdir()
    if os.geteuid() and run(require("unshare"), "-rm", "true").status:
        unavailable("this user cannot mount a small disk")
    small_disk = [
        "unshare",
        "-rm" if os.geteuid() else "-m",
        "sh",
        "-c",
        'mount -t tmpfs -o size=20m none "$0" && exec "$@"',
    ]
    result = run(*small_disk, cache, *checkout.argv("toolchain-install"), cwd=checkout.root, env=checkout.env)
    result.refused(1, "needs 3.1 GB", "Free some space")
    for name in ("prebuilt", "prebuilt-22"):
        env = checkout.env | {"TOYFORGE_TOOLCHAIN": name}
        install, doctor = (
            run(*small_disk, cache, *checkout.argv(task), cwd=checkout.root, env=env)
            for task in ("toolchain-install", "doctor")
        )
        assert re.search("needs (.*) of disk", install.stderr)[1] == re.search("and (.*) is needed", doctor.stdout)[1]


def test_locks_follow_the_pins_and_name_no_host(checkout):
    checkout.edit("llvm/toolchains.yaml", "ninja, ccache]", "ninja>=1.11, ccache]")
    checkout("build", "--toolchain", "prebuilt").refused(1, "toolchain-lock")
    checkout("toolchain-lock", "--name", "prebuilt").check()
    text = (checkout / LOCK).read_text()
    assert "ninja>=1.11" in json.loads(text)["specs"]
    assert "mlir-21.1.8" in text
    assert "://" not in text


def test_the_probes(prebuilt, checkout):
    results = json.loads(checkout("toolchain-verify", "--toolchain", "prebuilt", "--json").check().stdout)
    assert {each["probe"]: each["status"] for each in results if each["status"] != "pass"} == {"type walk": "absent"}
    assert len(results) == 10
    assert "as C++17, 20 and 23" in results[2]["detail"]
    assert "maps as text, small floats as text; cannot read native" in results[-2]["detail"]


def test_a_probe_that_cannot_run_does_not_pass(checkout, tmp_path):
    for config in ("mlir/MLIRConfig.cmake", "llvm/LLVMConfig.cmake"):
        (tmp_path / "hollow/lib/cmake" / config).parent.mkdir(parents=True)
        (tmp_path / "hollow/lib/cmake" / config).touch()
    results = json.loads(checkout("toolchain-verify", "--toolchain", tmp_path / "hollow", "--json").refused(1).stdout)
    assert {each["status"] for each in results} <= {"fail", "cannot run", "absent"}
    assert {"probe": "NVPTX", "status": "cannot run", "detail": "the toolchain has no llc"} in results
