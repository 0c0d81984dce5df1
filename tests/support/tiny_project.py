"""A project of a few short sources, with a cache of its own. Its library is C++'s, which compiles quickly."""

import json
import re
import shlex
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from support.checkout import Checkout
from support.harness import ROOT, run, toyforge

HEADER = "#include <vector>\n"
MAIN = "int main() { return 0; }\n"

_CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(tiny CXX)
add_compile_options(-Wall)
add_executable(tiny main.cpp other.cpp)
"""


def diagnostics_in(text):
    return re.findall(r"(?m)^(?:\S.*?:\d+:\d+: (?:fatal error|error|warning|note): |In file included from ).*", text)


@dataclass
class TinyProject:
    root: Path
    env: dict

    @classmethod
    def create(cls, folder, toolchain):
        project = cls(folder / "a project", {"TOYFORGE_HOME": str(folder / "a cache")})
        project.env["TOYFORGE_TOOLCHAIN"] = str(toolchain.prefix)
        project.root.mkdir()
        return project.write({"CMakeLists.txt": _CMAKE, "main.cpp": HEADER + MAIN, "other.cpp": HEADER})

    def __call__(self, *arguments, **settings):
        variables = {f"TOYFORGE_{name.upper()}": str(value) for name, value in settings.items()}
        return toyforge(*arguments, cwd=self.root, env=self.env | variables)

    def start(self, *arguments):
        return Checkout(ROOT, self.env).start(*arguments, cwd=self.root)

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)
        return self

    def clone(self, root):
        return replace(self, root=shutil.copytree(self.root, root, ignore=shutil.ignore_patterns("build")))

    @property
    def tree(self):
        return next(self.root.glob("build/trees/*/"))

    @property
    def headers(self):
        return sorted(Path(self.env["TOYFORGE_HOME"]).glob("toyforge-precompiled/*/*.pch"))

    def counts(self, **settings):
        """Build, and return how many compiles ran, how many had a precompiled header, and how many ccache answered."""
        report = self("build", "--profile", **settings).check().stdout
        labels = ("Compiled", "With a precompiled header", "From ccache")
        return tuple(int(found[1]) if (found := re.search(rf"{label}: (\d+)", report)) else 0 for label in labels)

    def output(self):
        return run(self.tree / "tiny").check().stdout

    def diagnostics(self):
        return diagnostics_in((self.tree / "build.log").read_text())

    def plain_diagnostics(self):
        """Return what clang says about main.cpp when nothing stands between."""
        entries = json.loads((self.tree / "compile_commands.json").read_text())
        argv = shlex.split(next(entry["command"] for entry in entries if entry["file"].endswith("main.cpp")))
        return diagnostics_in(run(*argv, "-fsyntax-only", cwd=self.tree).stderr)
