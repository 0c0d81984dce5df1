"""The `-emit` kinds, and the chapters that have them. toy/chapters.yaml declares them."""

from toyforge.base.errors import UsageError, suggest
from toyforge.project.driver import stage_flags
from toyforge.tutorial.generator.catalog import Catalog

FEATURE_OF_OPT = "simplify"


def all_stages(catalog: Catalog) -> list[str]:
    return list(catalog.stages_in(max(catalog.chapters)))


def compiler_flags(catalog: Catalog, chapter: int, stage: str | None, optimize: bool) -> list[str]:
    """Check the choice before anything is built. Without a stage, go as far as the chapter can."""
    stages = catalog.stages_in(chapter)
    stage = stage or next((name for name, kind in stages.items() if kind == "values"), list(stages)[-1])
    if stage not in all_stages(catalog):
        raise UsageError(f"there is no --emit {stage}", suggest(stage, all_stages(catalog)))
    needs = {f"--emit {stage}": [number for number in catalog.chapters if stage in catalog.stages_in(number)]}
    if optimize:
        needs["--opt"] = [number for number in catalog.chapters if FEATURE_OF_OPT in catalog.features_of(number)]
    for option, chapters in needs.items():
        if chapter not in chapters:
            raise UsageError(f"chapter {chapter} has no {option}", f"It comes in chapter {min(chapters)}.")
    return stage_flags(stage, optimize)
