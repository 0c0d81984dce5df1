"""Imports point one way: down the list of packages, and in no circle inside one."""

import ast
from graphlib import TopologicalSorter

import pytest
from support.harness import ROOT

LAYERS = (
    "base",
    "process",
    "toolchain",
    "container",
    "precompile",
    "check_lines",
    "project",
    "explore",
    "reduce",
    "tutorial",
    "development",
    "tasks",
)
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "toyforge").rglob("*.py")
}


def imported_by(module):
    """Imports inside functions and those only for types count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = module.rsplit(".", node.level)[0] if node.level else None
            origin = ".".join(filter(None, (package, node.module)))
            names = (f"{origin}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else origin for name in names)


def test_every_package_has_its_place():
    assert {module.split(".")[1] for module in MODULES if "." in module} == {*LAYERS, "__main__"}


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_a_package_imports_none_above_it(layer):
    above = ("invoke", *(f"toyforge.{each}" for each in LAYERS[LAYERS.index(layer) + 1 :]))
    members = [module for module in MODULES if f"{module}.".startswith(f"toyforge.{layer}.")]
    assert [(module, name) for module in members for name in imported_by(module) if name.startswith(above)] == []


def test_no_modules_import_each_other_in_a_circle():
    graph = {module: {name for name in imported_by(module) if name in MODULES} for module in MODULES}
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)
