"""One chapter as a CMake project of the usual kind, with LLVM's own CMake functions and a lit suite."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from toyforge.tutorial.generator.chapter import Chapter
from toyforge.tutorial.generator.templating import render_template

COMPILER = "tools/toyc.cpp"

_OPT_TOOL = "toy-opt"


@dataclass(frozen=True)
class TableGenStep:
    """All that is generated from one .td file."""

    source: PurePosixPath
    outputs: dict[str, str]
    """The flag for each."""
    is_dialect: bool
    """Whether add_mlir_dialect generates it, and the dialect's class with it."""

    @property
    def stem(self) -> str:
        return self.source.stem

    @property
    def target(self) -> str:
        return f"MLIR{self.stem}IncGen" if self.is_dialect else f"Toy{self.source.parent.name}{self.stem}IncGen"


@dataclass(frozen=True)
class Embedding:
    """A file that C++ includes as a string literal."""

    source: PurePosixPath

    @property
    def target(self) -> str:
        return f"Toy{self.source.parent.name}{self.source.stem}Embedding"


def project_files(chapter: Chapter, compiler: str, python: bool) -> dict[str, str]:
    """Return the texts that the chapter's sources need around them, by path."""
    names = {source: PurePosixPath(source).stem for source in chapter.programs} | {COMPILER: compiler}
    steps = _tablegen_steps(chapter)
    embedded = [Embedding(PurePosixPath(source)) for each in chapter.features.values() for source in each.embedded]
    sources = [*(step.source for step in steps), *(each.source for each in embedded)]
    folders = list(dict.fromkeys(str(source.parent) for source in sources))
    values = {
        "chapter": chapter,
        "compiler": compiler,
        "names": names,
        "steps": steps,
        "embedded": embedded,
        "folders": [*folders, "lib", "tools", "test", *(["python"] if python else [])],
        "python": python,
        "tested": [name for name in names.values() if name in (compiler, _OPT_TOOL)],
    }
    templates = {name: name for name in ("CMakeLists.txt", "toyforge.yaml")}
    templates |= {f"{folder}/CMakeLists.txt": f"{folder}.cmake" for folder in ("lib", "tools", "test")}
    files = {path: render_template(f"project/{name}", **values) for path, name in templates.items()}
    for folder in folders:
        files[f"{folder}/CMakeLists.txt"] = render_template(
            "project/include.cmake",
            steps=[step for step in steps if str(step.source.parent) == folder],
            embedded=[each for each in embedded if str(each.source.parent) == folder],
        )
    return files


def _tablegen_steps(chapter: Chapter) -> list[TableGenStep]:
    """add_mlir_dialect(Ops) also makes OpsDialect.* and OpsTypes.*, so a step that only makes those is not needed."""
    wanted = {
        PurePosixPath(source): each
        for feature in chapter.features.values()
        for source, each in feature.tablegen.items()
    }
    outputs = {name for each in wanted.values() for name in each}
    dialects = [source for source in wanted if f"{source.stem}Dialect.h.inc" in outputs]
    covered = {
        f"{source.stem}{part}.{ending}.inc"
        for source in dialects
        for part in ("Dialect", "Types")
        for ending in ("h", "cpp")
    }
    return [TableGenStep(source, each, source in dialects) for source, each in wanted.items() if each.keys() - covered]
