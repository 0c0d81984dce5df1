"""The `-emit` kinds, and the chapters that have them."""

from collections.abc import Collection

from toyforge.base.errors import UsageError, suggest
from toyforge.project.driver import stage_flags
from toyforge.toy.generator.catalog import Catalog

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
