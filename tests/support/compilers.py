"""Runs the built compilers."""

import re
import resource
import sys
from dataclasses import dataclass
from pathlib import Path

from support.harness import run

_MEMORY_CAP = 4 << 30
# A child's peak starts at its parent's size, so the parent is a fresh interpreter and not pytest.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def _cap_memory():
    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_CAP, _MEMORY_CAP))


@dataclass
class Compilers:
    build: Path

    def path(self, chapter):
        return self.build / f"chapter{chapter}" / f"toyc-ch{chapter}"

    def __call__(self, chapter, source, *flags, **options):
        """The time limit is only there to end a hang."""
        return run(self.path(chapter), *flags, stdin=source, timeout=300, preexec_fn=_cap_memory, **options)

    def dump(self, chapter, source, stage, *flags):
        return self(chapter, source, f"-emit={stage}", "-o", "-", *flags).check().stdout

    def values(self, chapter, source, *flags):
        return [float(word) for word in self.dump(chapter, source, "jit", *flags).split()]

    def peak_memory(self, chapter, source, *flags):
        """Return the most bytes that the compiler held at one time."""
        result = run(sys.executable, "-c", _MEASURE, self.path(chapter), *flags, stdin=source, preexec_fn=_cap_memory)
        return int(result.check().stdout) * 1024

    def opt(self, source, *flags):
        return run(self.build / "tools" / "toy-opt", *flags, stdin=source)


def assert_located_error(result, words, line=None):
    """An error has a place, a cause, the source line and a caret, and comes with no program output."""
    assert result.status == 1, result.stderr[-2000:]
    assert result.stdout == ""
    found = re.search(r"(?m)^.*:(\d+):\d+: error: (.*)\n.*\n[ \t]*\^$", result.stderr)
    assert found, result.stderr
    assert words in found[2]
    assert line in (None, int(found[1])), result.stderr


def function_bodies(llvm_ir):
    return re.findall(r"(?ms)^define .*?^}", llvm_ir)


def main(*statements):
    """Return a program whose first statement is on line 2."""
    return "def main() {\n" + "".join(f"  {statement};\n" for statement in statements) + "}\n"
