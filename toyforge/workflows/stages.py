"""The `-emit` kinds, the chapters that have them, and how a compiler is asked for one."""

from collections.abc import Collection, Sequence
from pathlib import Path

from toyforge.base.errors import UsageError, suggest
from toyforge.generator.catalog import Catalog

FEATURE_OF_STAGE = {
    "ast": "frontend",
    "bytecode": "ir",
    "mlir": "ir",
    "mlir-affine": "affine",
    "mlir-llvm": "llvm",
    "llvm": "llvm",
    "jit": "llvm",
}
FEATURE_OF_OPT = "simplify"


def stages_of(features: Collection[str]) -> list[str]:
    return [stage for stage, feature in FEATURE_OF_STAGE.items() if feature in features]


def compiler_flags(catalog: Catalog, chapter: int, stage: str | None, optimize: bool) -> list[str]:
    """Check the choice before anything is built. Without a stage, go as far as the chapter can."""
    features = catalog.features_of(chapter)
    stage = stage or stages_of(features)[-1]
    if stage not in FEATURE_OF_STAGE:
        raise UsageError(f"there is no --emit {stage}", suggest(stage, FEATURE_OF_STAGE))
    needs = {f"--emit {stage}": FEATURE_OF_STAGE[stage]} | ({"--opt": FEATURE_OF_OPT} if optimize else {})
    for option, feature in needs.items():
        if feature not in features:
            first = next(number for number, added in catalog.chapters.items() if feature in added)
            raise UsageError(f"chapter {chapter} has no {option}", f"It comes in chapter {first}.")
    return stage_flags(stage, optimize)


def stage_flags(stage: str, optimize: bool) -> list[str]:
    return [f"-emit={stage}", *["-opt"] * optimize]


def compiler_argv(compiler: Path, flags: Sequence[str], file: str) -> tuple[str, ...]:
    """Dumps go to stdout unless `flags` say otherwise, and a file whose name starts with `-` is still a file."""
    return (str(compiler), "-o", "-", *flags, "--", file)
