"""Projects of a few lines whose tests write down that they ran."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from support.harness import Result, toyforge

NO_COMPILER = "cmake_minimum_required(VERSION 3.20)\nproject(few NONE)\nfind_program(LIT lit)\n"
WITH_C = "cmake_minimum_required(VERSION 3.20)\nproject(few C)\n"


def lit_suite(folder, tests, name=None, more=""):
    """Return the files of a suite. In a test's RUN: line, %note writes down its path and the parameter `mode`."""
    config = f"""\
import lit.formats
config.name = {name or folder!r}
config.suffixes = [".test"]
config.test_format = lit.formats.ShTest(True)
config.substitutions.append(("%note", "echo %s" + lit_config.params.get("mode", "") + " >> ROOT/ran"))
{more}
"""
    files = {f"{folder}/{test}.test": f"RUN: %note\n{text}\n" for test, text in tests.items()}
    return {f"{folder}/lit.cfg.py": config, **files}


@dataclass
class Outcome:
    result: Result
    ran: list[str]
    cases: dict[str, list[str]]
    """The names in the JUnit file, under passed, failed and skipped."""


@dataclass
class FewLines:
    root: Path

    def write(self, files):
        """In the text of a file, ROOT stands for the project's folder."""
        settings = {} if (self.root / "toyforge.yaml").exists() else {"toyforge.yaml": "project:\n"}
        for name, text in (settings | files).items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text.replace("ROOT", str(self.root)), encoding="utf-8")
        return self

    def settings(self, text):
        return self.write({"toyforge.yaml": f"project: {{{text}}}\n"})

    @property
    def tree(self):
        return next(self.root.glob("build/trees/*/"))

    @property
    def log(self):
        return (self.tree / "build.log").read_text()

    def task(self, *arguments, **options):
        return toyforge(*arguments, cwd=self.root, **options)

    def build(self):
        return self.task("build").check()

    def __call__(self, *arguments, **options):
        for name in ("ran", "junit.xml"):
            (self.root / name).unlink(missing_ok=True)
        return self.task("test", "--junit", "junit.xml", *arguments, **options)

    def test(self, *arguments, **options):
        """Run the tests, and require that the summary, the JUnit file and the status agree."""
        result = self(*arguments, **options)
        assert "Traceback" not in result.stderr, result.stderr
        assert (self.root / "junit.xml").exists(), result.stdout + result.stderr
        cases = {"passed": [], "failed": [], "skipped": []}
        for case in ElementTree.parse(self.root / "junit.xml").iter("testcase"):
            marks = {child.tag for child in case}
            kind = "failed" if "failure" in marks else "skipped" if "skipped" in marks else "passed"
            cases[kind] = sorted([*cases[kind], case.get("name")])
        counts = {kind: int(count) for count, kind in re.findall(r"(\d+) (\w+)", result.stdout.splitlines()[-1])}
        assert {"skipped": 0, **counts} == {kind: len(names) for kind, names in cases.items()}
        assert result.status == (0 if cases["passed"] and not cases["failed"] else 1), result.stderr
        ran = (self.root / "ran").read_text() if (self.root / "ran").exists() else ""
        return Outcome(result, sorted(ran.replace(f"{self.root}/", "").replace(".test", "").split()), cases)
