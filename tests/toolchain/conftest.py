"""A checkout whose toolchains come from the tiny channel, and a project that uses it."""

from dataclasses import replace

import pytest
from support import tiny_channel
from support.team import write_project


@pytest.fixture
def cache(checkout, server):
    """Point `checkout` at the tiny channel on `server`, and return its empty cache."""
    return tiny_channel.publish(checkout, server)


@pytest.fixture
def project(checkout, cache, tmp_path):
    """Runs the checkout's tasks in a project that has no pin yet."""
    return replace(checkout, cwd=write_project(tmp_path / "my project"))
