"""Functions that an earlier release offered for Toy alone. toyforge/forwarding.py leads their old names here."""

from collections.abc import Callable, Sequence
from pathlib import Path

from toyforge.base.files import sha256_of
from toyforge.base.workspace import Workspace
from toyforge.project import doctor, manifest
from toyforge.project import reproduce as reproducing
from toyforge.project.build import build
from toyforge.project.inputs import Inputs
from toyforge.project.watch import watch_files
from toyforge.toolchain.environment import BuildEnvironment
from toyforge.toy.generator.trees import Generator
from toyforge.toy.new_project import write_project
from toyforge.toy.project import Built, Toy, link_to, targets_of
from toyforge.toy.run import watched_files


def places_of(workspace: Workspace, chapters: Sequence[int], tools: Sequence[str]) -> list[Path]:
    return [link_to(workspace, target) for target in targets_of(chapters, tools)]


def build_programs(site: BuildEnvironment, places: Sequence[Path], debug: bool = False) -> Built:
    result = build(Toy(site.workspace), site, [place.name for place in places], debug)
    return Built(result.tree, result.compiles, result.seconds)


def record_build(site: BuildEnvironment, tree: Path, places: Sequence[Path], debug: bool, did_work: bool) -> None:
    toy = Toy(site.workspace)
    inputs = Inputs({name: sha256_of(path) for name, path in toy.input_files().items()}, have_changed=did_work)
    manifest.record(site, debug, inputs, toy.publish(tree, [place.name for place in places]))


def copy_project(workspace: Workspace, root: Path) -> Workspace:
    return reproducing.unshared_copy(Toy(workspace), root).workspace


def create_project(generator: Generator, toolchain_file: Path, folder: Path, name: str | None, chapter: int) -> str:
    name = write_project(generator, folder, name, chapter)
    (folder / "cmake").mkdir(exist_ok=True)
    with (folder / "cmake" / toolchain_file.name).open("xb") as file:
        file.write(toolchain_file.read_bytes())
    return name


def diagnose(workspace: Workspace) -> list[doctor.Finding]:
    return doctor.examine(Toy(workspace))


def reproduce(workspace: Workspace, chapters: Sequence[int]) -> list[reproducing.Comparison]:
    return reproducing.build_twice(Toy(workspace), targets_of(chapters))


def watch(workspace: Workspace, file: Path | None, check: Callable[[], object]) -> None:
    watch_files(lambda: watched_files(workspace, file), check)
