"""Keeps the import paths of earlier releases working. Nothing in toyforge itself uses them."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

MOVED: dict[str, tuple[str, ...]] = {
    # An old module, and the modules that now hold its names. `NAME=NEW` after a module renames one.
    # A package's row stands for its modules too, unless they have their own.
    "generator": ("toy.generator",),
    "toolchain.elsewhere": ("toolchain.install",),
    "toolchain.probes.workbench": ("toolchain.probes.scratch_project Workbench=ScratchProject",),
    "toolchain.sharing": ("toolchain.compiler_cache",),
    "toolchain.transfer": ("toolchain.archive",),
    "workflows": ("toy",),
    "workflows.build": ("toy.released", "toy.project"),
    "workflows.build_manifest": ("toy.released", "project.manifest"),
    "workflows.clean": ("toy.clean", "project.clean"),
    "workflows.development": ("development",),
    "workflows.doctor": ("toy.released", "project.doctor"),
    "workflows.environment": ("project.environment",),
    "workflows.explore": ("project.explore",),
    "workflows.explore.journey": ("toy.explore", "project.explore.trace Journey=PassTrace"),
    "workflows.image": ("container.image",),
    "workflows.in_container": ("container.launch container_site=container_environment",),
    "workflows.llvm_build": ("toolchain.llvm_build",),
    "workflows.matrix": ("toy.matrix",),
    "workflows.new_project": ("toy.released", "toy.new_project"),
    "workflows.provision": ("container.provision",),
    "workflows.reproduce": ("toy.released", "project.reproduce"),
    "workflows.run": ("toy.run", "project.driver"),
    "workflows.scratch": ("toy.released", "project.reproduce"),
    "workflows.site": (
        "toolchain.environment Site=BuildEnvironment host_site=host_environment build_environment=build_variables",
        "project.environment open_site=open_environment",
    ),
    "workflows.stages": ("toy.stages", "project.driver", "toy.generator.first_stages"),
    "workflows.timing": ("project.timing",),
    "workflows.toolchains": ("toolchain.manage",),
    "workflows.transfer": ("toolchain.import_export",),
    "workflows.watch": ("toy.released",),
}


def install() -> None:
    sys.meta_path.append(_Forwarder())


def fill(namespace: dict[str, Any]) -> None:
    """Give an old module the names that it had, or run its successor if it was started with `python -m`."""
    homes = [row.split() for row in _homes_of(namespace["__spec__"].name)]
    if namespace["__name__"] == "__main__":
        import runpy

        runpy.run_module(f"toyforge.{homes[0][0]}", run_name="__main__")
        return
    for home, *renames in reversed(homes):
        module = import_module(f"toyforge.{home}")
        # A package's modules are left to be imported by their own rows.
        own = {name: value for name, value in vars(module).items() if not isinstance(value, ModuleType)}
        namespace |= {name: value for name, value in own.items() if not name.startswith("_")}
        namespace |= {old: own[new] for old, new in (rename.split("=") for rename in renames)}


def _homes_of(full_name: str) -> tuple[str, ...]:
    name = full_name.removeprefix("toyforge.")
    if name in MOVED or "." not in name:
        return MOVED.get(name, ())
    package, _, last = name.rpartition(".")
    return tuple(f"{home}.{last}" for home in _homes_of(package)[:1])


class _Forwarder:
    """The finder and the loader of the old modules. It is asked last, for what is nowhere else."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not (name.startswith("toyforge.") and (homes := _homes_of(name))):
            return None
        from importlib.util import find_spec

        successor = find_spec(f"toyforge.{homes[0].split()[0]}")
        return successor and ModuleSpec(name, self, is_package=successor.submodule_search_locations is not None)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        fill(vars(module))

    def get_code(self, name: str) -> CodeType:
        return compile("import toyforge.forwarding; toyforge.forwarding.fill(globals())", name, "exec")
