"""Tests use the real toolchain and compilers of this checkout, and copies of it for anything that changes files."""

import compileall
import json
import os
import shutil

import pytest
from filelock import FileLock
from support.checkout import Checkout
from support.compilers import Compilers
from support.harness import ROOT, toyforge, unavailable
from support.installed import install_wheel
from support.sdk_project import NO_SOURCE
from support.server import serve
from support.team import Team
from support.tiny_llvm import TinyLLVM

from toyforge.toolchain.model import open_prefix


def pytest_configure():
    """The tests start toyforge thousands of times, and compiling its modules would be most of each start."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["TOYFORGE_LLVM_SOURCE"] = NO_SOURCE
    compileall.compile_dir(ROOT / "toyforge", quiet=2)


@pytest.fixture(scope="session")
def once(tmp_path_factory):
    """`once(name, fill)` returns a folder that `fill(folder)` has filled, once for all the processes of this run."""
    base = tmp_path_factory.getbasetemp()
    shared = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "once"

    def filled(name, fill):
        with FileLock(shared / f"{name}.lock"):
            if not (shared / f"{name}.done").exists():
                shutil.rmtree(shared / name, ignore_errors=True)
                (shared / name).mkdir()
                fill(shared / name)
                (shared / f"{name}.done").touch()
        return shared / name

    return filled


@pytest.fixture(scope="session")
def compilers():
    toyforge("build").check()
    toyforge("build", "--tool", "toy-opt").check()
    return Compilers(ROOT / "build")


@pytest.fixture(scope="session")
def later_compilers(compilers):
    """The same, with chapters 8 and 9."""
    result = toyforge("build", "--target", "toyc-ch8", "--target", "toyc-ch9")
    if "needs all of MLIR's libraries" in result.stderr:
        unavailable("this toolchain lacks the libraries of chapters 8 and 9")
    result.check()
    return compilers


@pytest.fixture(scope="session")
def toolchain():
    toyforge("toolchain-install").check()
    listings = json.loads(toyforge("toolchain-list", "--json").check().stdout)
    return open_prefix(ROOT / next(each["prefix"] for each in listings if each["selected"]))


@pytest.fixture(scope="session")
def prebuilt():
    """For the tools that a source toolchain leaves out, such as lli and mlir-opt."""
    return open_prefix(ROOT / toyforge("toolchain-install", "--name", "prebuilt").check().stdout.strip())


@pytest.fixture
def checkout(tmp_path):
    return Checkout.copy_to(tmp_path / "my clone")


@pytest.fixture
def server(tmp_path):
    with serve(tmp_path / "served") as running:
        yield running


@pytest.fixture
def tiny(checkout, server, prebuilt):
    return TinyLLVM.set_up(checkout, server).borrow_tools(prebuilt)


@pytest.fixture
def team(checkout, server, prebuilt, tmp_path):
    return Team.set_up(TinyLLVM.set_up(checkout, server), prebuilt, tmp_path)


@pytest.fixture(scope="session")
def installed_toyforge(once):
    return once("installed", install_wheel) / "venv/bin/toyforge"
