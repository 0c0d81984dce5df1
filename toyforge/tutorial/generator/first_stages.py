"""The stages of a toy/ from before chapters.yaml declared them."""

from collections.abc import Collection

FEATURE_OF_STAGE = {
    "ast": "frontend",
    "bytecode": "ir",
    "mlir": "ir",
    "mlir-affine": "affine",
    "mlir-llvm": "llvm",
    "llvm": "llvm",
    "jit": "llvm",
}


def stages_of(features: Collection[str]) -> list[str]:
    return [stage for stage, feature in FEATURE_OF_STAGE.items() if feature in features]
