"""A chapter as a plain CMake project under a name of the user's own."""

import keyword
import re
from collections.abc import Collection
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.paths import require_buildable
from toyforge.tutorial.generator.templating import render_template, templates_in
from toyforge.tutorial.generator.trees import Generator

# As a namespace, each of these would clash: with a keyword or namespace, the C library, or a name in the project.
_TAKEN = frozenset(
    """
    affine alignas alignof and arith asm ast auto bitand bitor bool break builtin case catch cf char cl class compl
    const constexpr continue decltype default delete detail do double dynamic else enum explicit export extern false
    float for friend func goto if index inline int linux llvm long main memref mlir mutable namespace new noexcept not
    nullptr operator or private protected public register return scf short signed sizeof static std struct switch
    template tensor this throw true try typedef typeid typename ub union unix unsigned using vector virtual void
    volatile while xor

    abort abs access alarm assert canonicalize ceil clock clone close cos crypt daemon daylight div dup environ erf
    errno exit exp finite floor fma fork free gamma kill labs link log nan nice pause pipe pow printf puts raise rand
    random read remainder remove rename revoke rewind round select signal sin sleep sqrt stat stderr stdin stdout sync
    system tan tanh time timezone trunc truncate write

    cast category compile delinearize describe dump failed failure impl isa language lsp optimize outline parse refuse
    report run stage succeeded success tracing verify
    """.split()  # noqa: SIM905
)

# A dialect of MLIR's own with the same name cannot be in the same opt tool.
_MLIR_DIALECTS = frozenset(
    """
    acc amdgpu amx arm_neon arm_sme arm_sve async bufferization complex dlti emitc gpu irdl linalg math mesh ml_program
    mpi nvgpu nvvm omp pdl pdl_interp polynomial ptr quant rocdl shape shard smt sparse_tensor spirv tosa transform
    wasmssa xegpu xevm
    """.split()  # noqa: SIM905
)

_EXTRAS = ("README.md", "CMakePresets.json", ".gitignore")


def write_project(generator: Generator, folder: Path, name: str | None, chapter: int, python: bool = False) -> str:
    """Return the name, which by default is the folder's. Writes nothing unless every file is new."""
    name = _checked_name(name or re.sub(r"[^a-z0-9]+", "_", folder.name.lower()).strip("_"))
    require_buildable(folder, "the folder", "Choose another.")
    features = generator.chapters[chapter].features
    texts = {path: file.text for path, file in generator.project(chapter, "toyc", python).items()}
    templates = {extra: f"new/{extra.lstrip('.')}" for extra in _EXTRAS} | (
        _for_python(name, features) if python else {}
    )
    texts |= {path: render_template(each, features=features, python=python) for path, each in templates.items()}

    if name in _MLIR_DIALECTS and "ToyAllOfMLIR" in generator.chapters[chapter].libraries:
        raise UsageError(f"this chapter uses all of MLIR, which has a dialect `{name}`", "Choose another --name.")
    if name in _MLIR_DIALECTS and "ir" in features:
        texts["cmake/AllOfMLIR.cmake"] = texts["cmake/AllOfMLIR.cmake"].replace('passes" ON)', 'passes" OFF)')
        console.warn(f"MLIR has a dialect `{name}` too, so {name}-opt gets only MLIR's general passes")

    files = {folder / _renamed(path, name): _renamed(text, name) for path, text in texts.items()}
    for path in files:
        if path.exists() or path.is_symlink():
            raise UsageError(f"{path} exists, so nothing was written", "Choose a new or empty folder.")
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)
    for path, text in files.items():
        with path.open("x", encoding="utf-8", errors="surrogateescape") as file:
            file.write(text)
    return name


def _for_python(name: str, features: Collection[str]) -> dict[str, str]:
    """Return the template of each file that the bindings add."""
    if "ir" not in features:
        raise UsageError("this chapter has no dialect for --python to bind", "Choose --chapter 2 or later.")
    if keyword.iskeyword(name):
        raise UsageError(f"`{name}` is a keyword of Python", f"Choose another --name, such as my_{name}.")
    return {each.removeprefix("new/"): each for folder in ("new/python", "new/test") for each in templates_in(folder)}


def _checked_name(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        raise UsageError(
            f"`{name}` cannot name a dialect", "Give --name in lower-case letters, digits and _, as in my_lang."
        )
    if name in _TAKEN:
        raise UsageError(
            f"`{name}` already means something in C++ or MLIR", f"Choose another --name, such as my_{name}."
        )
    return name


def _renamed(text: str, name: str) -> str:
    spellings = {"toy": name, "Toy": name.title().replace("_", ""), "TOY": name.upper()}

    def respelled(found: re.Match[str]) -> str:
        # A pass's macro is its class's name in capitals, which has no underscore.
        return found[1] + spellings["Toy"].upper() if found[1] else spellings[found[0]]

    return re.sub("(GEN_PASS_DEF_[A-Z]*?)TOY|toy(?!forge)|Toy|TOY", respelled, text)
