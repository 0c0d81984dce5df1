"""Gathers all that a project's files say about the LLVM that it needs."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import documents
from toyforge.base.locations import is_checkout
from toyforge.project import sources
from toyforge.project.finding import history, phrases
from toyforge.project.finding.statement import Revision, Statement, Trust, Versions
from toyforge.project.submodules import submodules_around

_FILES = {
    Trust.README: r"(.*/)?readme[^/]*",
    Trust.ELSEWHERE: r"(.*/)?[^/]*(build|install|setup|start|develop|contribut)[^/]*\.(md|rst|adoc)|\.vscode/.*",
    Trust.DOCKERFILE: r".*(dockerfile|containerfile|devcontainer\.json)[^/]*",
    Trust.WORKFLOW: r"\..*\.ya?ml|(.*/)?(ci/.*\.ya?ml|jenkinsfile)",
    Trust.BUILD_FILE: (
        r".*\.(sh|bash|cmake|bzl|bazel|nix|mk|toml|env)|(.*/)?(cmakelists\.txt|cmakepresets\.json|makefile|justfile"
        r"|workspace|environment\.ya?ml|\.?[^/.]*llvm[^/.]*(\.(txt|py|json|ya?ml|hash|commit|version|rev|sha))?)"
    ),
}
# A formatter's version of LLVM is not the project's, and a changelog has those of the past.
_NO_EVIDENCE = re.compile(r".*(format|lint|tidy|style|changelog|pre-commit)[^/]*")
_FOLDERS_OF_OTHERS = re.compile(r"(?i)tests?|unittests|examples?|trees|node_modules|vendor|\.(git|cache|venv)")
_DEPTH = 3
_LARGEST_FILE = 500_000
_FOLDERS_ABOVE = 3
_COMMENT_LINE = re.compile(r"(?m)^\s*#.*")


@dataclass(frozen=True)
class Evidence:
    top: Path
    """Of the repository, which may hold more than this project."""
    statements: tuple[Statement, ...]
    """The most trusted first."""

    @property
    def fingerprint(self) -> str:
        return documents.fingerprint([(self.describe(each), each.trust) for each in self.statements])

    @property
    def leading(self) -> Statement | None:
        """The statement that decides. A range does so only where nothing names one release or a commit."""
        precise = (each for each in self.statements if isinstance(each, Revision) or self._is_usable(each))
        return next(precise, None) or next(iter(self.statements), None)

    @property
    def versions(self) -> list[Versions]:
        return [each for each in self.statements if isinstance(each, Versions)]

    def allows(self, major: int) -> bool:
        """Say whether the project's CMake code would go on with this release. Of several exact checks, one must."""
        checks = [each for each in self.versions if each.trust == Trust.CMAKE_CHECK]
        exact = [each.allows(major) for each in checks if each.is_exact]
        return all(each.allows(major) for each in checks if not each.is_exact) and any(exact or [True])

    def describe(self, statement: Statement) -> str:
        place = statement.file.relative_to(self.top)
        is_submodule = statement.trust == Trust.SUBMODULE
        return f"the submodule {place} is at {statement}" if is_submodule else f"{place} asks for {statement}"

    def _is_usable(self, versions: Versions) -> bool:
        return versions.is_exact and self.allows(versions.oldest)


def read_evidence(source: Path) -> Evidence:
    """Read the folder where CMake starts, and the rest of its repository other than the projects beside it."""
    top = _top_above(source)
    found = [*_of_submodules(top), *(each for file in _files(top, source) for each in _of_file(file, top))]
    found = list(dict.fromkeys(found))
    mentions = Counter(each.oldest for each in found if isinstance(each, Versions))

    def order(statement: Statement) -> tuple[int, bool, int, int]:
        is_elsewhere = not statement.file.is_relative_to(source)
        if isinstance(statement, Revision):
            # A branch or a release that stands beside a commit places it better than a date can.
            return (statement.trust, is_elsewhere, 0, -len(statement.id))
        return (statement.trust, is_elsewhere, -mentions[statement.oldest], -statement.oldest)

    return Evidence(top, tuple(sorted(found, key=order)))


def _top_above(source: Path) -> Path:
    """A tarball has no .git, so there the top is the highest of the next folders that has a README."""
    folders = [source, *source.parents][: _FOLDERS_ABOVE + 1]
    folders = folders[: next((count for count, each in enumerate(folders) if _is_no_project(each) and count), None)]
    if repository := next((folder for folder in folders if (folder / ".git").exists()), None):
        return repository
    above = (folder for folder in folders[1:2] if any(folder.glob("README*")) or (folder / ".gitmodules").exists())
    return next(above, source)


def _is_no_project(folder: Path) -> bool:
    return is_checkout(folder) or folder == Path.home() or sources.is_foreign(folder)


def _files(top: Path, source: Path) -> Iterator[Path]:
    def is_left_out(folder: Path) -> bool:
        if source.is_relative_to(folder):
            return False
        is_own = folder.is_relative_to(source)
        is_too_deep = len(folder.relative_to(source if is_own else top).parts) > _DEPTH
        is_another_project = os.path.exists(folder / ".git") or (not is_own and (folder / "CMakeLists.txt").exists())  # noqa: PTH110
        is_of_others = _FOLDERS_OF_OTHERS.fullmatch(folder.name) or sources.is_foreign(folder)
        return bool(is_too_deep or is_of_others or is_another_project)

    return sources.own_files(top, is_left_out)


def _of_file(file: Path, top: Path) -> Iterator[Statement]:
    name = file.relative_to(top).as_posix().lower()
    trust = next((trust for trust, pattern in _FILES.items() if re.fullmatch(pattern, name)), None)
    if trust is None or _NO_EVIDENCE.fullmatch(name) or not (text := _text_of(file)):
        return
    if trust < Trust.README:
        text = _COMMENT_LINE.sub("", text)
    if not re.search("(?i)llvm|mlir", name + text):
        return
    if sources.is_cmake(file) and re.search(r"LLVM_\w*VERSION|(?i:find_package)", text):
        yield from phrases.checks_in(file, text)
    # A file such as llvm_version.txt may hold nothing but the number.
    named = f"LLVM {text}" if "llvm" in file.name.lower() and len(text.split()) == 1 else text
    yield from phrases.versions_in(file, named, trust)
    yield from phrases.revisions_in(file, text, trust)


def _of_submodules(top: Path) -> Iterator[Statement]:
    """The submodule need not be checked out."""
    for submodule in (each for each in submodules_around(top) if each.is_llvm and each.repository.is_relative_to(top)):
        staged = history.ask_git(
            submodule.repository, "--literal-pathspecs", "ls-files", "--stage", "--", submodule.path
        )
        link = re.match(r"160000 (\w+) ", staged)
        # A repository may keep the entry of a submodule that it has removed.
        if link or not (top / ".git").exists():
            yield from phrases.versions_in(submodule.folder, submodule.branch, Trust.SUBMODULE)
            yield Revision(submodule.folder, Trust.SUBMODULE, link[1] if link else "", submodule.url)


def _text_of(file: Path) -> str:
    """A file that cannot be read says nothing, and must not stop a build."""
    try:
        return file.read_text("utf-8-sig", "replace") if file.is_file() and file.stat().st_size < _LARGEST_FILE else ""
    except OSError:
        return ""
