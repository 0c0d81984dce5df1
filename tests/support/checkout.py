"""A copy of the project that a test may change."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from support.harness import ROOT, run, toyforge

_LEFT_OUT = shutil.ignore_patterns(".git", ".venv", "build", "dist", "toyforge.yaml", ".*cache", ".hypothesis")


def _accept_ctrl_c():
    """A test run in a shell's background inherits an ignored SIGINT."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@dataclass
class Checkout:
    root: Path
    env: dict = field(default_factory=dict)
    cwd: Path | None = field(default=None, kw_only=True)
    """Where its tasks run; by default in the checkout."""

    @classmethod
    def copy_to(cls, root):
        shutil.copytree(ROOT, root, ignore=_LEFT_OUT)
        return cls(root)

    def __truediv__(self, name):
        return self.root / name

    def __call__(self, *arguments, env=None, **options):
        return toyforge(*arguments, project=self.root, env=self.env | (env or {}), **{"cwd": self.cwd, **options})

    def argv(self, *arguments):
        return [sys.executable, self / "tasks.py", *map(str, arguments)]

    def start(self, *arguments, **options):
        argv = self.argv(*arguments)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            argv,
            env=os.environ | self.env,
            text=True,
            start_new_session=True,
            preexec_fn=_accept_ctrl_c,
            **{"cwd": self.cwd or self.root, **pipes, **options},
        )

    def shell(self, script, *options, env=None):
        """Run a script, in which `./inv` uses the Python packages of this test run."""
        variables = {"TOYFORGE_VENV": sys.prefix} | self.env | (env or {})
        return run("sh", *options, "-c", script, cwd=self.cwd or self.root, env=variables)

    def apply(self, patch, *flags):
        run("git", "apply", *flags, stdin=patch, cwd=self.root, env={"GIT_DIR": "/dev/null"}).check()

    @contextmanager
    def restoring(self, *folders):
        """Put these folders back as they were when the block ends, so that tests can share one built copy."""
        with TemporaryDirectory() as aside:
            for name in folders:
                shutil.copytree(self / name, Path(aside, name))
            try:
                yield self
            finally:
                for name in folders:
                    shutil.rmtree(self / name)
                    shutil.copytree(Path(aside, name), self / name)

    def use_empty_cache(self):
        self.env |= {"TOYFORGE_HOME": str(self.root.parent / "my cache"), "TOYFORGE_TOOLCHAIN": ""}
        return self.root.parent / "my cache"

    def edit(self, name, old, new):
        """Replace the first `old`, and return its line number."""
        text = (self / name).read_text()
        assert old in text
        (self / name).write_text(text.replace(old, new, 1))
        return text[: text.index(old)].count("\n") + 1


def compiles(result):
    """Return how many compiles a `build` reported."""
    return int(re.search(r"with (\d+) compiles", result.check().stderr)[1])
