"""The teacher's own toy/, built once. Each submission's build starts from a copy of that."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console, documents
from toyforge.base.documents import DoneMark
from toyforge.base.files import write_if_changed
from toyforge.base.locations import PACKAGE
from toyforge.base.workspace import Workspace
from toyforge.container.executor import Mount, open_container
from toyforge.container.launch import IMAGE_PYTHON
from toyforge.container.sandbox import Sandboxes
from toyforge.process.build_log import run_logged, show_steps
from toyforge.process.command import Command, command
from toyforge.toolchain.compiler_cache import ccache_folder
from toyforge.toolchain.model import Toolchain
from toyforge.tutorial.generator.catalog import Catalog
from toyforge.tutorial.grading.folders import Files, write_folder
from toyforge.tutorial.grading.submissions import read_toy
from toyforge.tutorial.project import CONFIGURE_PRESET

# A build tree serves one path, so the handout and every submission are built at this one.
CHECKOUT = Path("/checkout")
TREE = CHECKOUT / "build/trees/grading"

_CCACHE = Path("/tmp/ccache")
_VARIABLES = {"TOY_BUILD_TREE": TREE.name, "TOY_PYTHON": IMAGE_PYTHON, "CCACHE_DIR": str(_CCACHE)}
_BUILD_FILES = ("CMakeLists.txt", "CMakePresets.json", "llvm/ClangAndLld.cmake")
# CMake reads this one file of toy/test as soon as a .toy or .mlir file stands anywhere in toy/.
_LIT_TEMPLATE = "test/lit.site.cfg.py.in"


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


def grading_tree(workspace: Workspace, toolchain: Toolchain, chapter: int) -> Path:
    """Return the folder that keeps the handout between runs. `clean` knows it by its name."""
    key = documents.fingerprint([toolchain.manifest.identity, chapter])[:8]
    return workspace.build / "trees" / f"container-grading-{key}"


def build_handout(workspace: Workspace, sandboxes: Sandboxes, tree: Path, programs: Mapping[str, str]) -> Handout:
    """This code is the teacher's, so it is built with no limits, and with the shared ccache."""
    handout = Handout(tree / "handout", read_toy(workspace.toy), programs)
    write_folder(handout.folder / "toy", {**handout.toy, _LIT_TEMPLATE: (workspace.toy / _LIT_TEMPLATE).read_bytes()})
    write_folder(handout.folder / "toyforge", _package_code())
    build_files = {name: (workspace.data / name).read_bytes() for name in _BUILD_FILES}
    for name, content in build_files.items():
        write_if_changed(handout.folder / name, content)

    mounts = [Mount(handout.folder, CHECKOUT)]
    if workspace.settings.ccache:
        ccache_folder(workspace.cache).mkdir(parents=True, exist_ok=True)
        mounts.append(Mount(ccache_folder(workspace.cache), _CCACHE))
    log = tree / "build.log"
    log.unlink(missing_ok=True)
    configured = DoneMark(tree / "configured", list(build_files.values()))
    with (
        open_container(sandboxes.client, sandboxes.image, mounts, "none") as container,
        console.progress("Building the handout") as meter,
    ):
        if not configured.is_current:
            configured.clear()
            cmake = command("cmake", "--fresh", "--preset", CONFIGURE_PRESET, cwd=CHECKOUT, env=_VARIABLES)
            run_logged(container, cmake, log, "Configuring the handout", show_steps(meter))
            configured.set()
        for step in (handout.ninja(workspace.jobs), command("chmod", "-R", "a+rX", CHECKOUT)):
            run_logged(container, step, log, "Building the handout", show_steps(meter))
    return handout


def _package_code() -> Files:
    """Return the generator and what it imports. The rest of an installed package holds tests and solutions."""
    patterns = (
        "*.py",
        "base/*.py",
        "tutorial/__init__.py",
        "tutorial/generator/*.py",
        "tutorial/generator/templates/**/*.jinja",
    )
    return {str(path.relative_to(PACKAGE)): path.read_bytes() for each in patterns for path in PACKAGE.glob(each)}
