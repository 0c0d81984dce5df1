"""How `./inv` finds and fills its environment, also behind a proxy that pip cannot use."""

import json
import runpy
import shutil
import sys
import venv

import pytest
from support.harness import ROOT, run
from support.proxy import VARIABLES

BOOTSTRAP = runpy.run_path(str(ROOT / "requirements/bootstrap.py"))


@pytest.mark.parametrize(
    ("proxy", "words"), [("socks5://me:s3cret@", "cannot use a SOCKS"), ("http://me:s3/cret@", "percent-encode")]
)
def test_the_cause_is_named_and_the_password_is_not(server, tmp_path, monkeypatch, capsys, proxy, words):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ALL_PROXY", f"{proxy}127.0.0.1:{server.server_port}")
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    # A run by `./inv` has no PySocks, which the development environment does have.
    pip = "import sys, runpy; sys.modules['socks'] = None; runpy.run_module('pip', run_name='__main__')"
    argv = [sys.executable, "-c", pip, "--isolated", "--disable-pip-version-check", "download", "-i", server.url, "x"]
    with (tmp_path / "lock").open("w") as lock, pytest.raises(SystemExit, match=words):
        BOOTSTRAP["run_pips"]([argv, argv], lock.fileno())
    shown = capsys.readouterr().err
    assert "ERROR" in shown
    assert "cret" not in shown


def test_the_pip_of_another_python_works_on_the_new_environment_alone(tmp_path):
    python = tmp_path / "new one/bin/python"
    venv.create(python.parents[1], symlinks=True)
    (tmp_path / "runpy.py").write_text("raise SystemExit('the current folder is on the path')")
    listed = run(*BOOTSTRAP["find_pip"](python), "inspect", "--disable-pip-version-check", cwd=tmp_path).check()
    assert {each["metadata"]["name"] for each in json.loads(listed.stdout)["installed"]} <= {"pip", "setuptools"}


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("name", ["run.txt", "dev.txt"])
def test_each_package_goes_to_one_pip_with_all_its_hashes(name, count):
    text = (ROOT / "requirements" / name).read_text()
    shares = BOOTSTRAP["split"](text, count)
    assert len(shares) == count
    assert sorted("".join(shares).replace("\\\n", "").splitlines()) == sorted(text.replace("\\\n", "").splitlines())


@pytest.mark.parametrize(
    ("variables", "used"), [({"TOYFORGE_VENV": "new", "TOY_VENV": "old"}, "new"), ({"TOY_VENV": "old"}, "old")]
)
def test_a_variable_moves_the_environment(tmp_path, monkeypatch, variables, used):
    monkeypatch.delenv("TOYFORGE_VENV", raising=False)
    for name in ("new", "old"):
        (tmp_path / name / "bin").mkdir(parents=True)
        (tmp_path / name / "bin/python").write_text(f"#!/bin/sh\necho {name}\n")
        (tmp_path / name / "bin/python").chmod(0o755)
        shutil.copy(ROOT / "requirements/run.txt", tmp_path / name / "installed-run.txt")
    assert run(ROOT / "inv", "doctor", cwd=tmp_path, env=variables).check().stdout == f"{used}\n"
