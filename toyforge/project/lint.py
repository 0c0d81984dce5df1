"""Runs clang-format and clang-tidy on a project's own files, with the project's own settings."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import yaml

from toyforge.base import console
from toyforge.base.errors import ToolchainError, UsageError
from toyforge.base.file_locks import temporary_folder
from toyforge.process.command import Finished
from toyforge.project.build import build
from toyforge.project.environment import open_environment
from toyforge.project.model import Project
from toyforge.project.own_code import own_code
from toyforge.project.parts import supply_for
from toyforge.project.sources import text_of
from toyforge.project.trees import OWN_FOLDER
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.parts import kinds

_FORMAT_SETTINGS = (".clang-format", "_clang-format")
_TIDY_SETTINGS = (".clang-tidy",)
_FINDING = re.compile(r"(?ms)^(\S[^\n]*?):\d+:\d+: (warning|error): .*?(?=^\S[^\n]*?:\d+:\d+: (?:warning|error): |\Z)")
_SEARCHED_FOLDERS = re.compile(r"(?s)#include <\.\.\.> search starts here:\n(.*?)End of search list")
_HOW_TO_START = "`echo 'BasedOnStyle: LLVM' > .clang-format` chooses LLVM's style."


def lint_project(project: Project, fix: bool) -> list[str]:
    """Return the findings. With `fix`, those are what the tools could not mend."""
    # A test's text is its input, and may be odd on purpose.
    files = [path for path in own_code(project) if not (path.is_symlink() or re.search(r"\bRUN:", text_of(path)))]
    to_format, to_tidy = _governed(files, _FORMAT_SETTINGS), _governed(files, _TIDY_SETTINGS)
    if not files:
        raise UsageError("the project has no C or C++ files of its own")
    if not (to_format or to_tidy):
        if fix:
            raise UsageError("the project has no .clang-format or .clang-tidy, so nothing was changed", _HOW_TO_START)
        console.say("The project has no .clang-format or .clang-tidy, so it is held to LLVM's style")
        to_format = files
    for names, governed in ((_FORMAT_SETTINGS, to_format), (_TIDY_SETTINGS, to_tidy)):
        console.say(
            f"{names[0][1:]}: " + (f"{len(governed)} files" if governed else f"left out, since there is no {names[0]}")
        )
    with open_environment(project) as environment:
        linter = _Linter(project, environment)
        if fix and to_tidy:
            linter.tidy(to_tidy, fix=True)
        if fix:
            linter.on_each(to_format, lambda file: linter.run("clang-format", "-i", file))
        return [*linter.check_format(to_format), *(linter.tidy(to_tidy, fix=False) if to_tidy else ())]


def _governed(files: Sequence[Path], settings: Sequence[str]) -> list[Path]:
    return [file for file in files if any((folder / name).is_file() for folder in file.parents for name in settings)]


@dataclass(frozen=True)
class _Linter:
    project: Project
    environment: BuildEnvironment

    def run(self, tool: str, *words: str | Path, may_find_faults: bool = False) -> Finished:
        supply, program = supply_for(self.project, self.environment), Path(tool)
        if kinds.CLANGD in supply.lacking:
            supply.ensure(kinds.CLANGD)
            program = supply.place_of(kinds.CLANGD) / "bin" / tool
        finished = self.environment.executor.capture(self.environment.command(program, *words))
        # Over settings that it cannot read, clang-tidy only complains, and goes on with its defaults.
        is_misread = "Error parsing" in finished.stderr or "Error reading" in finished.stderr
        if is_misread or (finished.status and not (may_find_faults and _FINDING.search(finished.stdout))):
            raise ToolchainError(f"{tool} has failed", details=finished.stderr + finished.stdout)
        return finished

    def on_each(self, files: Sequence[Path], work: Callable[[Path], Finished]) -> Iterator[Finished]:
        pool = ThreadPoolExecutor(self.environment.jobs)
        try:
            with console.progress("Checking") as meter:
                results = []
                for result in pool.map(work, files):
                    results.append(result)
                    meter.update(len(results), len(files))
        finally:
            pool.shutdown(cancel_futures=True)
        return iter(results)

    def check_format(self, files: Sequence[Path]) -> Iterator[str]:
        for finished in self.on_each(
            files, lambda file: self.run("clang-format", "--dry-run", "--ferror-limit=1", file)
        ):
            yield from (found[0].rstrip() for found in _FINDING.finditer(finished.stderr))

    def tidy(self, files: Sequence[Path], fix: bool) -> list[str]:
        """Sources include generated headers, so the project is built first."""
        tree, own = build(self.project, self.environment, self.project.targets()).tree, set(map(Path.resolve, files))
        entries = json.loads((tree / "compile_commands.json").read_bytes())
        compilers = {
            Path(each["directory"], each["file"]).resolve(): shlex.split(each["command"])[0] for each in entries
        }
        sources = sorted(own.intersection(compilers))
        folders = {compiler: self._system_folders(compiler) for compiler in {compilers[each] for each in sources}}

        def is_own(name: str) -> bool:
            return (tree / name).resolve() in own

        with temporary_folder(tree / OWN_FOLDER, "scratch-") as fixes:

            def check(file: Path) -> Finished:
                extra = [f"--extra-arg=-idirafter{folder}" for folder in folders[compilers[file]]]
                options = [
                    "--quiet",
                    f"--export-fixes={fixes / str(sources.index(file))}.yaml",
                    "--extra-arg=-nostdinc",
                ]
                return self.run("clang-tidy", "-p", tree, *options, *extra, file, may_find_faults=True)

            found = [each for finished in self.on_each(sources, check) for each in _FINDING.finditer(finished.stdout)]
            if fix:
                for file in fixes.glob("*.yaml"):
                    _keep_own_fixes(file, is_own)
                self.run("clang-apply-replacements", fixes)
        # After an error of the compiler's, wherever it is, the checks have not seen the whole source.
        kept = (each[0].rstrip() for each in found if is_own(each[1]) or "[clang-diagnostic-error]" in each[0])
        return list(dict.fromkeys(kept))

    def _system_folders(self, compiler: str) -> list[str]:
        """clang-tidy does not read the options with which the overlay's clang finds its C and C++ library."""
        said = self.environment.executor.capture(
            self.environment.command(compiler, "-E", "-v", "-xc++" if "++" in compiler else "-xc", os.devnull)
        )
        return [line.strip() for listed in _SEARCHED_FOLDERS.findall(said.stderr) for line in listed.splitlines()]


def _keep_own_fixes(file: Path, is_own: Callable[[str], bool]) -> None:
    """A fix that reaches into a generated file or a library is left out whole."""
    unit = yaml.load(file.read_bytes(), yaml.CSafeLoader)
    unit["Diagnostics"] = [
        each
        for each in unit["Diagnostics"]
        if all(is_own(change["FilePath"]) for change in each["DiagnosticMessage"]["Replacements"])
    ]
    file.write_text(json.dumps(unit, ensure_ascii=False), encoding="utf-8")
