import pytest

from toyforge.base.errors import BuildError, ToyforgeError
from toyforge.process.build_log import run_logged
from toyforge.process.command import command
from toyforge.process.host import Host


def test_arguments_stay_text_and_the_environment_stays_out(monkeypatch):
    monkeypatch.setenv("CXXFLAGS", "-O3")
    finished = Host().capture(command("sh", "-c", 'echo "$1 [$CXXFLAGS]"; kill -TERM $$', "sh", "$(two) `words`"))
    assert (finished.stdout, finished.status) == ("$(two) `words` []\n", 143)


def test_a_timeout_ends_grandchildren_too():
    assert Host().capture(command("sh", "-c", "sleep 600 & wait"), timeout=0.1).timed_out


def test_a_missing_program_is_named():
    with pytest.raises(ToyforgeError, match="no-such-program was not found"):
        Host().capture(command("no-such-program"))


@pytest.mark.parametrize(
    ("script", "cause", "details"),
    [
        ("echo the real error; exit 1", "Building failed", "the real error"),
        ("kill -KILL $$$$", "out of memory", "FAILED"),
        ("echo x > /dev/full || cp build.ninja /dev/full", "the disk is full", "No space left"),
    ],
)
def test_the_first_real_error_of_a_ninja_build(toolchain, tmp_path, script, cause, details):
    rules = f"rule chatter\n  command = echo chatter\nrule fail\n  command = sh -c '{script}'\n"
    (tmp_path / "build.ninja").write_text(rules + "build a: chatter\nbuild b: fail a\n")
    ninja = command("ninja", cwd=tmp_path, env={"PATH": toolchain.search_path})
    with pytest.raises(BuildError, match=cause) as caught:
        run_logged(Host(), ninja, tmp_path / "log", "Building", lambda *_: None)
    assert "chatter" not in caught.value.details
    assert details in caught.value.details or "Killed" in caught.value.details
    assert "chatter" in (tmp_path / "log").read_text()
