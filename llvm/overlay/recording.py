"""Has lit run only the tests that `toyforge test` wants of it, and record what became of them.

The overlay's lit package calls this from its `main`, so it acts however deep in scripts lit is started, and whatever
they do with its status. Projects choose the Python, which may be old. toyforge/project/testing/lit.py is the other end.
"""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import re
import shutil
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import lit.discovery
import lit.Test
import lit.util
from lit.TestingConfig import TestingConfig

_MADE_BY_LIT = ".made-by-lit"
_NOT_RUN = (lit.Test.SKIPPED, lit.Test.UNSUPPORTED)


def recorded(main: Callable[..., None]) -> Callable[..., None]:
    def run(*arguments: Any, **options: Any) -> None:
        # A lit that one of the tests starts is that test's own business.
        place, mode = os.environ.pop("TOY_LIT_RECORDS", ""), os.environ.pop("TOY_LIT_MODE", "")
        if not place:
            return main(*arguments, **options)
        recorder = _Recorder(Path(place), mode)
        try:
            main(*arguments, **options)
            recorder.record["status"] = 0
        except SystemExit as end:
            recorder.record["status"] = end.code if isinstance(end.code, int) else int(end.code is not None)
            raise
        finally:
            recorder.save()
        return None

    return run


class _Recorder:
    def __init__(self, place: Path, mode: str) -> None:
        self._mode, self._run_folder = mode, place.parent
        self._orders = json.loads((place.parent / "orders.json").read_bytes())
        self._file = place / f"lit-{os.getpid()}-{os.urandom(4).hex()}.json"
        self._setups: dict[int, str] = {}
        self._executes = True
        self._covered: list[str] = []
        lists = ("inputs", "configs", "roots", "covered", "paths", "wanted", "skipped", "programs", "tests")
        self.record: dict[str, Any] = {"status": 1, "params": {}, **{name: [] for name in lists}}
        place.mkdir(exist_ok=True)
        self.save()  # A lit that is killed has failed.

        lit_main = sys.modules["lit.main"]
        _around(TestingConfig, "load_from_path", self._load)
        _around(lit.discovery, "getTests", self._find_under)
        _around(lit.discovery, "find_tests_for_inputs", self._find)
        if mode != "untouched":
            _around(lit_main, "mark_excluded", self._claim)
            _around(lit_main, "print_results", self._report)

    def save(self) -> None:
        self._file.write_text(json.dumps(self.record), encoding="utf-8")

    def _load(self, load: Callable[..., None], config: Any, path: str, lit_config: Any) -> None:
        file = str(Path(path).parent.resolve() / Path(path).name)
        self.record["configs"].append(file)
        vars(config).setdefault("first_config_file", file)
        load(config, path, lit_config)

    def _find_under(self, find: Callable[..., Any], path: str, lit_config: Any, suites: Any, local: Any) -> Any:
        suite, within = lit.discovery.getTestSuite(path, lit_config, suites)
        if suite:
            self.record["roots"].append(suite.source_root)
            self.record["covered"] += [os.path.realpath(path), os.path.realpath(suite.getSourcePath(within))]
        return find(path, lit_config, suites, local)

    def _find(self, find: Callable[..., list[Any]], lit_config: Any, inputs: list[str]) -> list[Any]:
        """Narrow what lit discovers, before its own filters see it."""
        self.record["inputs"] = inputs
        self.record["params"] = {name: value for name, value in lit_config.params.items() if isinstance(value, str)}
        self._executes = not lit_config.noExecute
        found = find(lit_config, inputs)
        if self._mode == "untouched" or (not found and self._mode == "usual"):
            return found
        for shard in {test.file_path: test for test in found if test.gtest_json_file}.values():
            self._hand_over(shard, lit_config)
        wanted = [test for test in found if not test.gtest_json_file and self._wants(test)]
        self.record["wanted"] = [[test.getSourcePath(), test.getFullName()] for test in wanted]
        if not wanted:
            sys.exit(0)
        # Only `_claim` can tell that lit's own options have left nothing of it out.
        self._covered, self.record["covered"] = self.record["covered"], []
        return wanted

    def _wants(self, test: Any) -> bool:
        orders, names = self._orders, (test.getFullName(), "/".join(test.path_in_suite))
        paths = [path for path in orders["paths"] if any(_is_under(file, path) for file in self._spellings(test))]
        self.record["paths"] += [path for path in paths if path not in self.record["paths"]]
        if (orders["paths"] and not paths) or not any(re.search(orders["pattern"], name) for name in names):
            return False
        if any(re.search(pattern, name) for pattern in orders["skipped"] for name in names):
            self.record["skipped"].append(names[0])
            return False
        return True

    def _spellings(self, test: Any) -> list[str]:
        """A test may be under a link to a folder, or be a copy that CMake has made in the tree."""
        file, tree = Path(test.getFilePath()), self._orders["tree"]
        original = [Path(self._orders["source"], file.relative_to(tree))] if _is_under(str(file), tree) else []
        return [str(each) for each in (file, file.parent.resolve() / file.name, *original)]

    def _hand_over(self, shard: Any, lit_config: Any) -> None:
        self.record["programs"].append(
            {
                "program": os.path.normpath(shard.file_path),
                "argv": shard.config.test_format.prepareCmd([shard.file_path]),
                "cwd": str(Path.cwd()),
                "variables": shard.config.environment,
                "params": self.record["params"],
                "time_limit": lit_config.maxIndividualTestTime,
            }
        )

    def _claim(self, mark_excluded: Callable[..., None], discovered: list[Any], selected: list[Any]) -> None:
        """Keep the tests that no lit of this run has taken."""
        if not self._executes:
            sys.exit(0)
        if len(selected) == len(discovered):
            self.record["covered"] = self._covered
        taken = {test for test in selected if not self._takes(test)}
        for tests in (discovered, selected):
            tests[:] = [test for test in tests if test not in taken]
        if not selected:
            sys.exit(0)
        with (self._run_folder / "tidying").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            self._remove_leftovers(selected)
        mark_excluded(discovered, selected)

    def _takes(self, test: Any) -> bool:
        params = self.record["params"].items()
        with (self._run_folder / f"params-{_digest(test.getSourcePath())}").open("a+", encoding="utf-8") as runs:
            if self._mode != "usual":
                runs.seek(0)
                earlier = [json.loads(line).items() for line in runs]
                if any(params <= each if self._mode == "folder" else params >= each for each in earlier):
                    return False
            print(json.dumps(dict(params)), file=runs)
        return self._is_first(test.getSourcePath(), self._setup(test.suite))

    def _remove_leftovers(self, tests: list[Any]) -> None:
        """Lit keeps %t and %T from run to run, so a test could pass on what an earlier one wrote."""
        starts: dict[Path, list[str]] = {}
        for path in (Path(test.getExecPath()) for test in tests):
            starts.setdefault(path.with_name("Output"), []).append(f"{path.name}.tmp")
        for folder, own in starts.items():
            if not folder.exists():
                with suppress(OSError):  # The test will say so.
                    folder.mkdir(parents=True)
                    (folder / _MADE_BY_LIT).touch()
            is_all = self._is_first("folder", str(folder)) and (folder / _MADE_BY_LIT).exists()
            for path in folder.glob("*"):
                if path.name != _MADE_BY_LIT and (is_all or path.name.startswith(tuple(own))):
                    _remove(path)

    def _is_first(self, *subject: str) -> bool:
        """Making a file settles which lit of the run comes first, also between parallel ones."""
        try:
            (self._run_folder / f"claim-{_digest(subject)}").touch(exist_ok=False)
        except FileExistsError:
            return False
        return True

    def _setup(self, suite: Any) -> str:
        """Return what tells two runs of one file apart: the suite's configuration, parameters and variables."""
        if id(suite) not in self._setups:
            config = suite.config
            self._setups[id(suite)] = _digest(
                config.first_config_file,
                sorted(self.record["params"].items()),
                sorted(config.environment.items()),
                sorted(config.available_features),
                [(pattern, str(text)) for pattern, text in config.substitutions],
            )
        return self._setups[id(suite)]

    def _report(self, print_results: Callable[..., None], tests: list[Any], *rest: Any) -> None:
        for test in sorted(tests, key=lambda test: test.getFullName()):
            result = test.result
            if result.code is not lit.Test.EXCLUDED:
                outcome = "FAILED" if result.code.isFailure else "SKIPPED" if result.code in _NOT_RUN else "PASSED"
                self.record["tests"].append(
                    {
                        "suite": test.suite.config.name,
                        "setup": self._setup(test.suite),
                        "name": "/".join(test.path_in_suite),
                        "file": test.getSourcePath(),
                        "outcome": outcome,
                        "code": result.code.name,
                        "output": "" if outcome == "PASSED" else lit.util.to_string(result.output or ""),
                        "seconds": result.elapsed or 0,
                    }
                )
        print_results(tests, *rest)


def _around(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """Have `wrapper` called in place of one of lit's functions, with that function as its first argument."""
    original = getattr(owner, name)
    setattr(owner, name, lambda *arguments: wrapper(original, *arguments))


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink()


def _is_under(file: str, path: str) -> bool:
    return f"{file}/".startswith(path.rstrip("/") + "/")


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()
