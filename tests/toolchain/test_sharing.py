"""distcc and ccache's remote storage, with real servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import pytest
from support.checkout import Checkout
from support.harness import require, run, wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@pytest.fixture
def start_server():
    processes = []

    def start(*argv, env=None):
        port = free_port()
        argv = [*map(str, argv), "--port", str(port)]
        processes.append(subprocess.Popen(argv, env=env, stdout=subprocess.DEVNULL, start_new_session=True))
        wait_until(lambda: is_listening(port), f"{argv[0]} listens")
        return processes[-1], port

    yield start
    for process in processes:
        kill(process)


@pytest.fixture
def redis(start_server, tmp_path):
    _, port = start_server(require("redis-server"), "--bind", "127.0.0.1", "--save", "", "--dir", tmp_path)
    return f"redis://127.0.0.1:{port}"


def remote_hits(prebuilt, cache):
    lines = run(
        prebuilt.prefix / "bin/ccache", "--print-stats", env={"CCACHE_DIR": str(cache / "toyforge-ccache")}
    ).stdout
    return int(dict(line.split() for line in lines.splitlines())["remote_storage_hit"])


def test_compiles_reach_both_workers_and_a_dead_one_only_costs_time(checkout, prebuilt, start_server, tmp_path):
    checkout.use_empty_cache()
    (tmp_path / "compilers").write_text(f"{prebuilt.prefix}/bin/clang++\n")
    # As root, distccd becomes another user, who may not reach the toolchain. A user namespace keeps our access.
    as_plain_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    worker = [
        *as_plain_user,
        require("distccd"),
        "--daemon",
        "--no-detach",
        "--listen",
        "127.0.0.1",
        "--allow",
        "127.0.0.1",
    ]
    logs = [tmp_path / "first.log", tmp_path / "second.log"]
    environment = {"PATH": os.defpath, "DISTCC_CMDLIST": str(tmp_path / "compilers")}
    workers = [start_server(*worker, "--log-level", "info", "--log-file", log, env=environment) for log in logs]
    hosts = " ".join(f"127.0.0.1:{port}/1" for _, port in workers)
    checkout.env |= {"TOYFORGE_TOOLCHAIN": str(prebuilt.prefix), "TOYFORGE_DISTCC_HOSTS": hosts}

    checkout("test-examples", "--chapter", "1").check()
    assert all("COMPILE_OK" in log.read_text() for log in logs)

    checkout.edit("toy/include/toy/Frontend/Source.h", "unsigned line = 1", "unsigned line = 1u")
    logs[0].write_text("")
    build = checkout.start("test-examples", "--chapter", "1")
    wait_until(lambda: "compile from" in logs[0].read_text(), "the first worker is busy")
    kill(workers[0][0])
    assert "0 failed" in build.communicate()[0]


def test_a_second_empty_workspace_gets_toy_from_redis(prebuilt, redis, tmp_path):
    hits = []
    for name in ("one", "two/deeper"):
        checkout = Checkout.copy_to(tmp_path / name / "clone")
        cache = checkout.use_empty_cache()
        checkout.env |= {"TOYFORGE_TOOLCHAIN": str(prebuilt.prefix), "TOYFORGE_CCACHE_REMOTE": redis}
        checkout("test-examples", "--chapter", "1").check()
        hits.append(remote_hits(prebuilt, cache))
    assert hits == [0, 8]


def test_a_second_empty_cache_gets_llvm_from_redis(tiny, prebuilt, redis):
    tiny.checkout.env["TOYFORGE_CCACHE_REMOTE"] = redis
    tiny.build()
    shutil.rmtree(tiny.cache)
    tiny.cache = tiny.cache.with_name("another cache")
    tiny.checkout.env["TOYFORGE_HOME"] = str(tiny.cache)
    tiny.borrow_tools(prebuilt).build()
    assert remote_hits(prebuilt, tiny.cache) == 3
