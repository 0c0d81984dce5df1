"""A checkout whose toolchains come from the tiny channel, a project that uses it, and members of a team."""

import shutil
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


@pytest.fixture
def join(built, tmp_path):
    """`join(name, member)` clones the member's project. Without a member, the clone has the toolchain too."""
    # Each module that uses this has a fixture `built` of its own.
    team, builder = built

    def clone(name, member=None):
        joined = replace(team, folder=tmp_path).member(name, member or builder)
        if not member:
            shutil.copytree(builder.cache / "toolchains", joined.cache / "toolchains")
        return joined

    return clone
