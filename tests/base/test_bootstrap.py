"""The first run of `./inv`, behind a proxy that pip cannot use."""

import runpy
import sys

import pytest
from support.harness import ROOT
from support.proxy import VARIABLES


@pytest.mark.parametrize(
    ("proxy", "words"), [("socks5://me:s3cret@", "cannot use a SOCKS"), ("http://me:s3/cret@", "percent-encode")]
)
def test_the_cause_is_named_and_the_password_is_not(server, tmp_path, monkeypatch, capsys, proxy, words):
    for name in VARIABLES:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("ALL_PROXY", f"{proxy}127.0.0.1:{server.server_port}")
    monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
    run_pip = runpy.run_path(str(ROOT / "requirements/bootstrap.py"))["run_pip"]
    # A run by `./inv` has no PySocks, which the development environment does have.
    pip = "import sys, runpy; sys.modules['socks'] = None; runpy.run_module('pip', run_name='__main__')"
    argv = [sys.executable, "-c", pip, "--isolated", "--disable-pip-version-check", "download", "-i", server.url, "x"]
    with (tmp_path / "lock").open("w") as lock, pytest.raises(SystemExit, match=words):
        run_pip(argv, lock.fileno())
    shown = capsys.readouterr().err
    assert "ERROR" in shown
    assert "cret" not in shown
