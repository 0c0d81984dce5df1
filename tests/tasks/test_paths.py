"""Any path that a user can choose either works, or is refused by name and character. Its neighbours never suffer."""

import os
import random
import shutil
import string
import sys
from pathlib import Path

import pytest
from support.checkout import Checkout, compiles
from support.harness import ROOT, run
from support.miniature import NAME, STATUS, shrink

from toyforge.base.errors import UsageError
from toyforge.base.files import link_tree
from toyforge.base.paths import require_buildable

AWKWARD = [
    *string.punctuation.replace("/", ""),
    " ",
    "  ",
    "\t",
    "\n",
    "é",
    "日",
    "\udce9",
    "[x]",
    "${x}",
    "$(x)",
    "@x@",
]


def is_accepted(name, holds_tools):
    try:
        require_buildable(Path("/", name), "the folder", "", holds_tools)
    except UsageError:
        return False
    return True


def build_and_edit(checkout):
    """Return the first result. If it succeeded, builds must also be incremental and complete."""
    if (first := checkout("build", "--chapter", "1")).status == 0:
        assert compiles(checkout("build", "--chapter", "1")) == 0
        assert "Generating" not in next((checkout / "build").glob("trees/*/build.log")).read_text()
        checkout.edit(STATUS, "11", "12")
        checkout.edit(NAME, "first", "second")
        checkout("build", "--chapter", "1").check()
        assert run(checkout / "build/chapter1/toyc-ch1").refused(12).stdout == "second\n"
        checkout("clean").check()
    return first


class Places:
    """Each method puts one thing at `path`, and uses it."""

    def __init__(self, folder, toolchain):
        self.home, self.prefix = folder, toolchain.prefix
        self.here = shrink(Checkout.copy_to(folder / "clone"))
        self.here.env = {"TOYFORGE_HOME": str(folder / "cache"), "TOYFORGE_TOOLCHAIN": str(self.prefix)}

    def checkout(self, path):
        self.here.root = self.here.root.rename(path)
        try:
            return build_and_edit(self.here)
        finally:
            self.here.root = path.rename(self.home / "clone")

    def cache(self, path):
        return build_and_edit(Checkout(self.here.root, self.here.env | {"TOYFORGE_HOME": str(path)}))

    def toolchain(self, path):
        if is_accepted(path.name, holds_tools=True):
            link_tree(self.prefix, path)
        else:
            for name in ("lib/cmake/llvm", "lib/cmake/mlir"):
                shutil.copytree(self.prefix / name, path / name)
        return build_and_edit(Checkout(self.here.root, self.here.env | {"TOYFORGE_TOOLCHAIN": str(path)}))

    def python(self, path):
        path.symlink_to(sys.prefix)
        return run(path / "bin/python", "tasks.py", "build", "--chapter", "1", cwd=self.here.root, env=self.here.env)

    def temporary_folder(self, path):
        path.mkdir()
        result = self.here("doctor", env={"TMPDIR": str(path), "DOCKER_HOST": f"unix://{self.home}/none"})
        result.status, result.stderr = 2 * result.status, " ".join(result.stdout.split())
        return result

    def prefix_of_an_import(self, path):
        if "basic_probes: []" not in (self.here / "llvm/toolchains.yaml").read_text():
            self.here.edit("llvm/toolchains.yaml", "[SDK, options]", "[]")
        return self.here("toolchain-import", ROOT / "tests/stored/export.1.tar.zst", "--prefix", path)

    def new_project(self, path):
        return self.here("new", path, "--name", "calc", "--chapter", "1")

    def generated_chapters(self, path):
        return self.here("generate", "--output", path)


HOLDS_TOOLS = {
    "checkout": False,
    "cache": True,
    "toolchain": True,
    "python": False,
    "temporary_folder": False,
    "prefix_of_an_import": True,
    "new_project": False,
    "generated_chapters": False,
}
# Each of these takes builds of its own, as the checkout does.
SLOW_PLACES = ("cache", "toolchain", "python")


def awkward_names(place):
    """Return one name with all that is accepted, in a random order, and some with one thing that is not."""
    chance = random.Random(f"{place} {os.environ.get('TOY_TEST_SEED', '')}")
    accepted, refused = "course", []
    for piece in chance.sample(AWKWARD, len(AWKWARD)):
        if is_accepted(f"{accepted}{piece}x", HOLDS_TOOLS[place]):
            accepted += f"{piece}x"
        elif piece != ";":
            refused.append(f"course{piece}x")
    return accepted, ["course;2026", *chance.sample(refused, 3)]


def results_among_neighbours(place, names, toolchain, folder):
    """Put the thing at each name in turn, and require that no folder beside it changes."""
    places, street = Places(folder, toolchain), folder / "street"
    # What a tool would take the path for, if it cut it short anywhere.
    neighbours = {street / name[:end] / "notes.txt" for name in names for end in range(1, len(name))}
    neighbours = {path for path in neighbours if path.parent.name not in names}
    for path in neighbours:
        path.parent.mkdir(parents=True)
        path.write_text("mine")

    results = [getattr(places, place)(street / name) for name in names]
    assert {path for each in street.iterdir() if each.name not in names for path in each.rglob("*")} == neighbours
    assert {path.read_text() for path in neighbours} == {"mine"}
    assert {path.name for path in folder.iterdir()} <= {"cache", "clone", "street"}
    return results


@pytest.mark.parametrize("place", HOLDS_TOOLS)
def test_a_path_that_a_tool_would_misread_is_refused(place, toolchain, tmp_path):
    _, refused = awkward_names(place)
    for result in results_among_neighbours(place, refused, toolchain, tmp_path):
        result.refused(2, "in its path")


@pytest.mark.parametrize(
    "place", [pytest.param(place, marks=pytest.mark.slow if place in SLOW_PLACES else ()) for place in HOLDS_TOOLS]
)
def test_a_path_with_all_other_awkward_characters_works(place, toolchain, tmp_path):
    accepted, _ = awkward_names(place)
    [result] = results_among_neighbours(place, [accepted], toolchain, tmp_path)
    result.check()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("a;b", "has `;`"),
        ("a:b", "has `:`"),
        ("a[b", "has `[`"),
        ("a${b}", "has `${`"),
        ("a ", "has a space"),
        ("a\nb", "has a line break"),
        ("a\udce9", "has the byte 0xe9"),
    ],
)
def test_the_refusal_names_the_character(name, words):
    with pytest.raises(UsageError) as caught:
        require_buildable(Path("/", name, "below"), "the folder", "")
    assert words in caught.value.cause


def test_a_semicolon_stops_doctor_and_plain_cmake_too(toolchain, tmp_path):
    (tmp_path / "course").mkdir()
    (tmp_path / "course/notes.txt").write_text("mine")
    checkout = Checkout.copy_to(tmp_path / "clone")
    environment = checkout("env").check().stdout
    checkout("new", tmp_path / "calc", "--chapter", "1").check()
    for project, preset in (("clone", "ninja-clang-lld-linux"), ("calc", "default")):
        moved = (tmp_path / project).rename(tmp_path / f"course;{project}")
        run("sh", "-c", f"{environment}cmake --preset {preset}", cwd=moved).refused(1, "has a `;`")
    report = Checkout(tmp_path / "course;clone")("doctor", env={"DOCKER_HOST": f"unix://{tmp_path}/none"})
    assert (report.status, "has `;` in its path" in report.stdout) == (1, True)
    assert (tmp_path / "course/notes.txt").read_text() == "mine"
