"""The sandbox's own bookkeeping. test_grade.py tries its limits on submissions."""

import gc
import os
from pathlib import Path

import pytest

from toyforge.container import engine
from toyforge.container.sandbox import Limits, Sandboxes
from toyforge.process.command import command

pytestmark = pytest.mark.slow


def test_a_busy_machine_adds_nothing_to_the_time(image):
    client = engine.connect()

    def work(seconds):
        loop = f"import time\nwhile time.process_time() < {seconds}: pass"
        return command("python3", "-c", loop)

    with Sandboxes(client, image).open(Limits(2, 500_000_000, 64), {}, {}) as sandbox:
        [container] = client.containers(filters={"label": f"org.toyforge.owner={os.getpid()}"})
        # With a fifth of a core, one second of work takes five.
        client.update_container(container["Id"], cpu_period=100_000, cpu_quota=20_000)
        assert sandbox.run(work(1)).has_succeeded
        client.update_container(container["Id"], cpu_quota=-1)
        assert sandbox.run(work(2.1)).breach == "timed out after 2 s"


def test_a_long_run_of_sandboxes_keeps_no_connection_open(image):
    """The garbage collector would close them too late for a class of students."""

    def open_files():
        return len(list(Path("/proc/self/fd").iterdir()))

    client = engine.connect()
    gc.disable()
    try:
        client.close()
        before = open_files()
        with Sandboxes(client, image).open(Limits(30, 500_000_000, 64), {}, {}) as sandbox:
            assert [sandbox.run(command("echo", "said")).output for _ in range(3)] == ["said\n"] * 3
        client.close()
        assert open_files() <= before
    finally:
        gc.enable()
