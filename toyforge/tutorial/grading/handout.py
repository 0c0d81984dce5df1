"""The teacher's own toy/, built once. Each submission's build starts from a copy of that."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.documents import DoneMark
from toyforge.base.files import write_if_changed
from toyforge.base.locations import PACKAGE
from toyforge.container.executor import open_container
from toyforge.container.image import PYTHON, Image
from toyforge.container.mounts import Mount
from toyforge.process.build_log import run_logged, show_steps
from toyforge.process.command import Command, command
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.model import Toolchain
from toyforge.tutorial.generator.catalog import Catalog
from toyforge.tutorial.generator.outline import generator_files
from toyforge.tutorial.grading.folders import Files, write_folder
from toyforge.tutorial.grading.submissions import read_toy
from toyforge.tutorial.project import CONFIGURE_PRESET, Toy

# A build tree serves one path, so the handout and every submission are built at this one.
CHECKOUT = Path("/checkout")
TREE = CHECKOUT / "build/trees/grading"

_CCACHE = Path("/tmp/ccache")
_VARIABLES = {"TOY_BUILD_TREE": TREE.name, "TOY_PYTHON": PYTHON, "CCACHE_DIR": str(_CCACHE)}


@dataclass(frozen=True)
class Handout:
    folder: Path
    """What a sandbox sees as CHECKOUT."""
    toy: Files
    programs: Mapping[str, str]
    """The file in TREE/bin, and ninja's target, for each name that a test uses."""

    @property
    def tree(self) -> Path:
        return self.folder / TREE.relative_to(CHECKOUT)

    def ninja(self, jobs: int) -> Command:
        return command("ninja", "-C", TREE, "-j", str(jobs), *self.programs.values(), env=_VARIABLES)


def programs_of(catalog: Catalog, chapter: int) -> dict[str, str]:
    """Return the programs that a test may name, as toy/test has them."""
    chapter_of_opt = chapter if chapter in catalog.on_request else catalog.choose(None)[-1]
    return {"toyc": f"toyc-chapter{chapter}", "toy-opt": f"toy-opt-chapter{chapter_of_opt}"}


def grading_tree(build: Path, toolchain: Toolchain, chapter: int) -> Path:
    """Return the folder that keeps the handout between runs. `clean` knows it by its name."""
    key = documents.fingerprint([toolchain.manifest.identity, chapter])[:8]
    return build / "trees" / f"container-grading-{key}"


def build_handout(toy: Toy, image: Image, tree: Path, programs: Mapping[str, str]) -> Handout:
    """This code is the teacher's, so it is built with no limits, and with the shared ccache."""
    handout = Handout(tree / "handout", read_toy(toy.folder), programs)
    write_folder(handout.folder / "toy", handout.toy)
    write_folder(handout.folder / "toyforge", _package_code())
    top_files = (toy.source / "CMakeLists.txt", *toy.files_read_once())
    build_files = {path.relative_to(toy.source): path.read_bytes() for path in top_files}
    for name, content in build_files.items():
        write_if_changed(handout.folder / name, content)

    mounts = [Mount(handout.folder, CHECKOUT)]
    if toy.workspace.settings.ccache:
        ccache = ccache_folder(toy.workspace.cache)
        ccache.mkdir(parents=True, exist_ok=True)
        mounts.append(Mount(ccache, _CCACHE))
    log = tree / "build.log"
    log.unlink(missing_ok=True)
    configured = DoneMark(tree / "configured", list(build_files.values()))
    with (
        open_container(image.client, image.tag, mounts, "none") as container,
        console.progress("Building the handout") as meter,
    ):
        if not configured.is_current:
            configured.clear()
            cmake = command("cmake", "--fresh", "--preset", CONFIGURE_PRESET, cwd=CHECKOUT, env=_VARIABLES)
            run_logged(container, cmake, log, "Configuring the handout", show_steps(meter))
            configured.set()
        for step in (handout.ninja(toy.jobs), command("chmod", "-R", "a+rX", CHECKOUT)):
            run_logged(container, step, log, "Building the handout", show_steps(meter))
    return handout


def _package_code() -> Files:
    """Return the generator and what it imports. The rest of an installed package holds tests and solutions."""
    imported = (path for pattern in ("*.py", "base/*.py", "tutorial/__init__.py") for path in PACKAGE.glob(pattern))
    return {str(path.relative_to(PACKAGE)): path.read_bytes() for path in (*imported, *generator_files())}
