"""Toy as a project: all chapters in one CMake build."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self
from urllib.parse import quote

from toyforge.base import console
from toyforge.base.errors import BuildError, ToolchainError, UsageError, suggest
from toyforge.base.files import files_ending_in
from toyforge.base.locations import PACKAGE
from toyforge.base.text import read_text
from toyforge.project.build import build
from toyforge.project.driver import Driver
from toyforge.project.model import ProgramNames, Project
from toyforge.project.parts import program_of_toolchain
from toyforge.project.trees import is_own_link
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toolchain.model import Toolchain
from toyforge.tutorial import stages
from toyforge.tutorial.generator import outline
from toyforge.tutorial.generator.catalog import Catalog, load_catalog
from toyforge.tutorial.targets import TOOLS, compiler_target, link_to, opt_target

if TYPE_CHECKING:
    from toyforge.project.testing.results import TestRun
    from toyforge.project.testing.selection import Selection

CONFIGURE_PRESET = "ninja-clang-lld-linux"
MLIR_VERSIONS = range(20, 23)

# In text, the dialect's name stands before a dot. Bytecode has it as a string of its own.
_TOY_DIALECT = re.compile(rb"toy(?:\.[a-z]|\0)")


@dataclass(frozen=True)
class Toy(Project):
    chapter: int | None = None
    """The one that the user has named."""

    is_relocatable = True
    declares_all = True
    has_manifest = True
    reads_graph = False
    uses_launcher = False
    is_self_contained = True
    memory_per_job = 800_000_000

    @property
    def source(self) -> Path:
        return self.workspace.data

    @property
    def code_root(self) -> Path:
        return self.source

    @property
    def folder(self) -> Path:
        """toy/, the one source of all chapters."""
        return self.source / "toy"

    @property
    def examples(self) -> Path:
        """The user's own examples, or else toyforge's."""
        own = self.workspace.root / "examples"
        return own if files_ending_in(own, ".toy") else self.source / "examples"

    @cached_property
    def catalog(self) -> Catalog:
        return load_catalog(self.folder)

    @property
    def chapters(self) -> tuple[int, ...]:
        """The named chapter, or else all that are built unasked."""
        return self.catalog.choose(self.chapter)

    @property
    def last_chapter(self) -> int:
        """The chapter for a task that needs only one."""
        return self.chapters[-1]

    def require_supported(self, toolchain: Toolchain) -> None:
        major = re.match(r"\d+", toolchain.manifest.version)
        supported = f"Toy builds with MLIR {MLIR_VERSIONS[0]} to {MLIR_VERSIONS[-1]}"
        if major and int(major[0]) < MLIR_VERSIONS[0]:
            raise ToolchainError(
                f"{toolchain} is too old: {supported}", "`--toolchain prebuilt` installs one of those."
            )
        if major and int(major[0]) > MLIR_VERSIONS[-1]:
            console.warn(f"{supported}, and has not been tried with {toolchain}")

    def targets(self, names: Sequence[str] = ()) -> Sequence[str]:
        """A named chapter's compiler is always built, and `toy-opt` then means that chapter's."""
        compilers = [name for name in names if name in map(compiler_target, self.catalog.chapters)]
        tools = [name for name in names if name not in compilers]
        for tool in set(tools) - set(TOOLS):
            raise UsageError(f"there is no tool {tool}", suggest(tool, TOOLS))
        compilers += map(compiler_target, self.chapters if self.chapter is not None or not names else ())
        return [*compilers, *(self._opt_target if tool == "toy-opt" else tool for tool in tools)]

    def cmake_options(self) -> Sequence[str]:
        return ("--preset", CONFIGURE_PRESET, f"-DCMAKE_BUILD_TYPE={'Debug' if self.variant.debug else ''}")

    def files_read_once(self) -> Sequence[Path]:
        return (self.source / "CMakePresets.json", self.workspace.llvm / "ClangAndLld.cmake")

    def input_files(self) -> dict[str, Path]:
        own = [self.source / "CMakeLists.txt", *self.files_read_once(), self.folder / outline.CATALOG_NAME]
        own += outline.source_files(self.folder)
        generator = {str(path.relative_to(PACKAGE.parent)): path for path in outline.generator_files()}
        return {quote(bytes(path.relative_to(self.source))): path for path in own} | generator

    def publish(self, tree: Path, targets: Sequence[str]) -> dict[str, Path]:
        """CMake has made the links, so that a plain `cmake --build` gives them too."""
        return {target: _program_at(link_to(self.workspace.build, target), tree) for target in targets}

    def programs(self, tree: Path) -> dict[str, Path]:
        catalog = self.catalog
        opt_tools = (opt_target(catalog, chapter) for chapter in catalog.on_request)
        targets = (*map(compiler_target, catalog.chapters), *TOOLS, *opt_tools)
        return {target: link_to(self.workspace.build, target) for target in targets}

    def targets_for_command(self, argv: Sequence[str]) -> Sequence[str]:
        """A debug build of all chapters would take minutes, so it has only the programs that the command names."""
        named = [name for name in self.programs(Path()) if name in (Path(word).name for word in argv)]
        return named if named and self.variant.debug else list(dict.fromkeys([*self.targets(), *named]))

    def names_of(self, program: str) -> ProgramNames:
        if not (found := re.fullmatch(r"(toyc|toy-opt)(?:-ch(?:apter)?(\d+))?", program)):
            return super().names_of(program)
        chapter = int(found[2] or self.last_chapter)
        target = compiler_target(chapter) if found[1] == "toyc" else opt_target(self.catalog, chapter)
        return ProgramNames(target, found[1], ("--chapter", str(chapter)))

    def has_tests_at(self, paths: Sequence[Path]) -> bool:
        from toyforge.tutorial.lit_suite import is_in_suite

        return any(is_in_suite(self.folder, path) for path in paths)

    def run_tests(self, selection: "Selection", keep_going: bool = False) -> "TestRun":
        """Run the lit tests that the selection names, or else check the examples."""
        from toyforge.tutorial.examples.cases import find_cases
        from toyforge.tutorial.examples.check import as_run, check_examples
        from toyforge.tutorial.lit_suite import run_suite

        if selection.paths:
            return run_suite(self, self.folder, self.catalog, selection)
        return as_run(check_examples(self, find_cases(self.examples, self.catalog, self.chapters)))

    def require_stage(self, stage: str | None, optimize: bool) -> None:
        stages.require_stage(self.catalog, self.last_chapter, stage, optimize)

    def build_driver(self, environment: BuildEnvironment) -> Driver:
        compiler = self._build_program(environment, compiler_target(self.last_chapter))
        return stages.driver_of(self.catalog, self.last_chapter, compiler)

    def build_opt_tool(self, environment: BuildEnvironment, file: Path, flags: Sequence[str]) -> Driver:
        """Use mlir-opt, which needs no build, unless the file, the passes or a chapter call for toy-opt."""
        if file.suffix.lower() == ".toy":
            remedy = "`toyforge run FILE --emit mlir` prints its IR. Save that as a .mlir file."
            raise UsageError(f"a pipeline takes IR, and {file.name} is a Toy program", remedy)
        names_toy = _TOY_DIALECT.search(file.read_bytes()) or re.search(r"\btoy\b", " ".join(flags))
        if self.chapter is None and not names_toy:
            if mlir_opt := program_of_toolchain(self, environment, "mlir-opt"):
                return Driver(mlir_opt)
            console.say(f"{environment.toolchain} has no mlir-opt, so toy-opt takes its place")
        return Driver(self._build_program(environment, self._opt_target))

    def watched_part(self) -> Self:
        return replace(self, chapter=self.last_chapter)

    def watched_files(self) -> list[Path]:
        examples = (path for path in self.examples.rglob("[!.]*") if path.suffix.lower() in (".toy", ".check", ".txt"))
        return [*self.input_files().values(), *examples]

    def copy_to(self, root: Path) -> Self:
        root.mkdir(parents=True)
        for name in _data_files(self.source):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            if (self.source / name).is_dir():
                shutil.copytree(self.source / name, root / name, copy_function=shutil.copyfile)
            else:
                shutil.copyfile(self.source / name, root / name)
        (root / "toyforge").symlink_to(PACKAGE)
        return replace(self, workspace=replace(self.workspace, root=root, data=root))

    @property
    def _opt_target(self) -> str:
        return opt_target(self.catalog, self.last_chapter)

    def _build_program(self, environment: BuildEnvironment, target: str) -> Path:
        return build(self, environment, [target]).outputs[target]


def _program_at(link: Path, tree: Path) -> Path:
    """Return this tree's own binary, since the link may lead to another tree at any moment."""
    program = tree / "bin" / link.readlink().name if link.is_symlink() else None
    if not (program and is_own_link(link, f"bin/{program.name}")):
        raise BuildError(f"{link} is not toyforge's link, so it is left as it is", "Move it, and build again.")
    return program


def _data_files(data: Path) -> list[str]:
    """Return the files and folders that a wheel carries. In a checkout, pyproject.toml lists them."""
    if not (data / "pyproject.toml").exists():
        return [path.name for path in data.iterdir()]
    import tomllib

    settings = tomllib.loads(read_text(data / "pyproject.toml"))
    return list(settings["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"])
