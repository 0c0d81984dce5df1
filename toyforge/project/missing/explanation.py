"""Turns a failed build into the error that names what is missing."""

import os
import re
import shlex
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from toyforge.base.addresses import without_secrets
from toyforge.base.errors import BuildError, MissingDependencyError
from toyforge.project.missing import complaints, foresight, generators, known
from toyforge.project.model import Project
from toyforge.project.submodules import Submodule, submodules_around
from toyforge.toolchain.environment import BuildEnvironment

_OF_ANY_TOOLCHAIN = ("LLD", "LLVM", "MLIR")
_SET_BY_TOYFORGE = re.compile(r"(?m)^-- toyforge sets (\w+) to (.*?)(?:, in place of .*)?$")
_SYSTEM_PREFIXES = (Path("/usr"), Path("/usr/local"))


def explained(error: BuildError, project: Project, environment: BuildEnvironment) -> BuildError:
    """Return a MissingDependencyError if that is why the project has failed, or else `error` itself."""
    if not (error.log and error.log.is_file()) or project.is_self_contained:
        return error
    failure = _Failure(project, environment, error.log, error.while_configuring)
    if order := failure.missing_order():
        targets = " ".join(f"--target {name}" for name in (order.generator, *order.left_out))
        cause = f"{order.user} includes {order.header}, and does not wait for {order.generator} to generate it"
        mending = f"To mend the project, give its CMake code `add_dependencies({order.user} {order.generator})`."
        return _restated(error, cause, [f"Run `toyforge build {targets}`, then run this again.", mending])
    submodules = failure.submodules()
    # A submodule is the project's own copy of what the tools have missed.
    packages = [] if submodules else failure.packages()
    others = [] if submodules else failure.unknown_names()
    if not (submodules or packages or others):
        if advice := failure.advice_on_llvms_source():
            error.remedy += f"\n{advice}"
        return error
    if submodules:
        cause = f"the project needs submodules that are not checked out: {', '.join(each.path for each in submodules)}"
        if len(submodules) == 1:
            cause = f"the project needs its submodule {submodules[0].path}, which is not checked out"
        remedies = [f"Run `{command}`, then run this again." for command in _git_commands(submodules)]
    else:
        cause = f"the project needs {', '.join([*packages, *others])}, which {environment.toolchain} does not have"
        remedies = list(_package_remedies(packages, others, environment))
    return _restated(error, cause, remedies)


def _restated(error: BuildError, cause: str, remedies: Sequence[str]) -> MissingDependencyError:
    stage = "Configuring" if error.while_configuring else "The build"
    missing = MissingDependencyError(f"{stage} failed: {cause}", "\n".join(remedies), error.details)
    missing.first_errors, missing.log, missing.while_configuring = (
        error.first_errors,
        error.log,
        error.while_configuring,
    )
    return missing


class _Failure:
    def __init__(self, project: Project, environment: BuildEnvironment, log: Path, while_configuring: bool) -> None:
        self._project, self._environment, self._tree = project, environment, log.parent
        self._log, self._while_configuring = log.read_text("utf-8", "replace"), while_configuring
        self._said = complaints.of_configuring(self._log) if while_configuring else complaints.of_building(self._log)
        self._calls = list(foresight.certain_calls(project.source, self._said.required))

    def missing_order(self) -> generators.MissingOrder | None:
        return None if self._while_configuring else generators.missing_order(self._tree, self._log, self._said.headers)

    def submodules(self) -> list[Submodule]:
        """Return those that the failure points to, and with them those that the project adds in any case."""
        listed = submodules_around(self._project.workspace.root)
        absent = [each for each in listed if not (each.is_llvm or each.is_checked_out)]
        blamed = [each for each in absent if self._points_to(each)]
        said = [text.lower() for text in self._said.sentences]
        if not blamed and any("submodule" in text and "llvm" not in text for text in said):
            return absent
        return [each for each in absent if each in blamed or (blamed and self._is_added(each))]

    def packages(self) -> list[str]:
        said = self._said
        # A project's own error may name any program, and the toolchain has the one called clang.
        words = [word for word in said.mentioned if word.lower() != "clang"]
        hinted = [each for each in map(known.named, words) if each]
        # The system's copy of a library often comes without its CMake package, so it counts only among several.
        if self._while_configuring:
            others = _SYSTEM_PREFIXES if len(set(hinted)) > 1 else ()
            hinted = [each for each in hinted if not self._has(each, others)]
        wanted = self._addable([*map(known.named, said.required), *map(known.with_header, said.headers), *hinted])
        if wanted:
            others = () if self._while_configuring else _SYSTEM_PREFIXES
            wanted += self._addable([each for each in self._needed_next() if each and not self._has(each, others)])
        return self._in_other_versions(wanted)

    def advice_on_llvms_source(self) -> str:
        """The overlay stands in for a checkout of llvm-project, but has only the headers of an install."""
        headers = [each for each in self._said.headers if not re.match(r"(llvm|mlir)(-\w+)?/|.*\.inc$", each)]
        absent = foresight.absent_include_folders(self._tree, self._environment.overlay) if headers else []
        for name, path in _SET_BY_TOYFORGE.findall(self._log):
            if folder := next((each for each in absent if each.is_relative_to(path)), None):
                return (
                    f"{headers[0]} may be in {folder.relative_to(path)} of LLVM's source, which no install has. "
                    f"Get the source of this release, and give its folder with -D{name}=FOLDER."
                )
        return ""

    def unknown_names(self) -> list[str]:
        """Return what CMake has stopped for, and toyforge knows no package of."""
        names = (name for name in self._said.required if name not in _OF_ANY_TOOLCHAIN)
        return list(
            dict.fromkeys(name for name in names if not self._is_packaged(known.named(name) or known.with_header(name)))
        )

    def _in_other_versions(self, wanted: Sequence[str]) -> list[str]:
        """Name the version of a package whose newest may not do, even if the project has added it already."""
        specs, said = {name: name for name in wanted}, self._said
        blamed = " ".join(said.sentences + said.required).lower()
        for name, major in said.majors.items():
            if name.lower() in blamed and (dependency := known.named(name)):
                specs[dependency.packages[0]] = f"{dependency.packages[0]}={major}"
        return [spec for spec in specs.values() if spec not in self._project.workspace.settings.packages]

    def _needed_next(self) -> Iterator[known.Dependency | None]:
        if self._while_configuring:
            return (foresight.required_by(call) for _, call in self._calls)
        return map(known.with_header, foresight.unmet_includes(self._tree))

    def _addable(self, dependencies: Sequence[known.Dependency | None]) -> list[str]:
        """If the project has a package already, the fault is another, such as its version."""
        added = {re.split(r"[\s<>=!~\[]", spec)[0].lower() for spec in self._project.workspace.settings.packages}
        packaged = (each for each in dependencies if each and self._is_packaged(each))
        return [name for each in packaged for name in each.packages if name not in added]

    def _is_packaged(self, dependency: known.Dependency | None) -> bool:
        """The package of Clang's libraries only fits the LLVM of the same channel."""
        return bool(dependency) and (
            dependency != known.CLANG or self._environment.toolchain.manifest.kind == "prebuilt"
        )

    def _has(self, dependency: known.Dependency, other_prefixes: Sequence[Path]) -> bool:
        """The image has nothing but the project's packages."""
        if self._environment.in_container:
            return False
        if not dependency.headers or dependency.packages == ("python",):
            program = dependency.packages[0].replace("python", "python3")
            return bool(shutil.which(program, path=self._environment.environment["PATH"]))
        prefixes = (self._environment.toolchain.prefix, *(other_prefixes if dependency != known.CLANG else ()))
        return any((prefix / "include" / header).exists() for prefix in prefixes for header in dependency.headers)

    def _points_to(self, submodule: Submodule) -> bool:
        sentences = [text for text in self._said.sentences if not re.match(r"(llvm|mlir|clang)(-c)?/", text)]
        # The project's own folder may have the same name.
        own = (text.replace(str(submodule.repository), "") for text in sentences)
        name = re.compile(rf"(?i)(?<![\w-]){re.escape(submodule.folder.name)}(?![\w-])")
        is_searched = re.search(rf"{re.escape(str(submodule.folder))}(?![\w-])", self._log)
        return any(map(name.search, own)) or bool(is_searched and set(self._said.headers) & set(sentences))

    def _is_added(self, submodule: Submodule) -> bool:
        words = (
            (folder, re.sub(r"^\$\{\w+_DIR\}/", "", word)) for folder, call in self._calls for word in call.arguments
        )
        return any(Path(os.path.normpath(folder / word)).is_relative_to(submodule.folder) for folder, word in words)


def _git_commands(submodules: Sequence[Submodule]) -> Iterator[str]:
    """Naming the paths keeps git from fetching llvm-project too."""
    for repository in dict.fromkeys(each.repository for each in submodules):
        own = [each for each in submodules if each.repository == repository]
        git = ["git"] if repository == Path.cwd() else ["git", "-C", os.path.relpath(repository)]
        if (repository / ".git").exists():
            yield shlex.join([*git, "submodule", "update", "--init", *(each.path for each in own)])
        else:
            yield " && ".join(without_secrets(shlex.join([*git, "clone", each.url, each.path])) for each in own)


def _package_remedies(packages: Sequence[str], others: Sequence[str], environment: BuildEnvironment) -> Iterator[str]:
    if packages:
        yield f"Run `toyforge init {' '.join(f'--package {name}' for name in packages)}`, then run this again."
    if others:
        yield (
            f"toyforge knows no package for {', '.join(others)}. If conda-forge has one, "
            "`toyforge init --package NAME` adds it. "
            "Otherwise install it yourself, and give its folder with -DCMAKE_PREFIX_PATH=FOLDER."
        )
    if packages and environment.toolchain.manifest.kind == "external":
        yield "That pins an LLVM of conda-forge. To keep this one, install them with your system's package manager."
