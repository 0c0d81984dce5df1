"""The `-emit` kinds, and the chapters that have them. toy/chapters.yaml declares them."""

from pathlib import Path

from toyforge.base.errors import UsageError, suggest
from toyforge.project.driver import Driver
from toyforge.tutorial.generator.catalog import Catalog

_FEATURE_OF_OPT = "simplify"


def all_stages(catalog: Catalog) -> list[str]:
    return list(catalog.stages_in(max(catalog.chapters)))


def has_opt(catalog: Catalog, chapter: int) -> bool:
    return _FEATURE_OF_OPT in catalog.features_of(chapter)


def require_stage(catalog: Catalog, chapter: int, stage: str | None, optimize: bool) -> None:
    """Refuse what this chapter lacks, and name the chapter that has it."""
    needs = {}
    if stage:
        if stage not in all_stages(catalog):
            raise UsageError(f"there is no --emit {stage}", suggest(stage, all_stages(catalog)))
        needs[f"--emit {stage}"] = [number for number in catalog.chapters if stage in catalog.stages_in(number)]
    if optimize:
        needs["--opt"] = [number for number in catalog.chapters if has_opt(catalog, number)]
    for option, chapters in needs.items():
        if chapter not in chapters:
            raise UsageError(f"chapter {chapter} has no {option}", f"It comes in chapter {min(chapters)}.")


def driver_of(catalog: Catalog, chapter: int, compiler: Path) -> Driver:
    """By default it runs the program, or else goes as far as the chapter can."""
    stages = catalog.stages_in(chapter)
    default = next((name for name, kind in stages.items() if kind == "values"), list(stages)[-1])
    return Driver(compiler, list(stages), default, has_opt(catalog, chapter), first_ir="Toy IR")
