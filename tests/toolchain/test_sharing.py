"""distcc and ccache's remote storage, with real servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import pytest
from support.checkout import Checkout, compiles
from support.harness import require, run, wait_until

pytestmark = pytest.mark.slow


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


@pytest.fixture
def workers(start_server, prebuilt, tmp_path):
    """Two distcc workers: their processes, their logs, and the setting that names them."""
    (tmp_path / "compilers").write_text(f"{prebuilt.prefix}/bin/clang++\n")
    # As root, distccd becomes another user, who may not reach the toolchain. A user namespace keeps our access.
    as_plain_user = ["unshare", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
    worker = [*as_plain_user, require("distccd"), "--daemon", "--no-detach", "--log-level", "info"]
    worker += ["--listen", "127.0.0.1", "--allow", "127.0.0.1"]
    environment = {"PATH": os.defpath, "DISTCC_CMDLIST": str(tmp_path / "compilers")}
    logs = [tmp_path / "first.log", tmp_path / "second.log"]
    processes, ports = zip(*(start_server(*worker, "--log-file", log, env=environment) for log in logs), strict=True)
    return processes, logs, " ".join(f"127.0.0.1:{port}/1" for port in ports)


def test_toy_is_compiled_by_the_workers_and_reaches_another_clone_through_redis(prebuilt, workers, redis, tmp_path):
    processes, logs, hosts = workers
    env = {"TOYFORGE_TOOLCHAIN": str(prebuilt.prefix), "TOYFORGE_DISTCC_HOSTS": hosts, "TOYFORGE_CCACHE_REMOTE": redis}
    counts = []
    for name in ("one", "two/deeper"):
        checkout = Checkout.copy_to(tmp_path / name / "clone")
        cache = checkout.use_empty_cache()
        checkout.env |= env
        counts.append((compiles(checkout("build", "--chapter", "1")), remote_hits(prebuilt, cache)))
    total = counts[0][0]
    assert counts == [(total, 0), (total, total)]
    assert all("COMPILE_OK" in log.read_text() for log in logs)

    # A worker that dies in the middle of a compile only costs time.
    checkout.edit("toy/include/toy/Frontend/Source.h", "unsigned line = 1", "unsigned line = 1u")
    logs[0].write_text("")
    build = checkout.start("test-examples", "--chapter", "1")
    wait_until(lambda: "compile from" in logs[0].read_text(), "the first worker is busy")
    kill(processes[0])
    assert " 0 failed" in build.communicate()[0]


def test_a_second_empty_cache_gets_llvm_from_redis(tiny, prebuilt, redis):
    tiny.checkout.env["TOYFORGE_CCACHE_REMOTE"] = redis
    tiny.build()
    shutil.rmtree(tiny.cache)
    tiny.cache = tiny.cache.with_name("another cache")
    tiny.checkout.env["TOYFORGE_HOME"] = str(tiny.cache)
    tiny.borrow_tools(prebuilt).build()
    assert remote_hits(prebuilt, tiny.cache) == 3
