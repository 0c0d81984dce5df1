"""The libraries and tools that one source of LLVM has, what each links, and which of them are built."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from msgspec.structs import replace

from toyforge.base import documents
from toyforge.process.cmake import read_graph

FILE_NAME = "toyforge-targets.json"
"""In a toolchain that has only what a project needs, and in the folder where that was built."""

_LIBRARY_TYPES = ("STATIC_LIBRARY", "SHARED_LIBRARY", "INTERFACE_LIBRARY")
_GENERATED_HEADER = re.compile(r".*/include/(llvm|mlir|mlir-c)/.*\.(inc|h|td)\.rule")


class Target(documents.Record, frozen=True, omit_defaults=True):
    links: tuple[str, ...] = ()
    files: int = 0
    """How many it compiles."""
    is_library: bool = False
    is_installable: bool = True


class TargetGraph(documents.Record, frozen=True):
    targets: dict[str, Target]
    groups: dict[str, tuple[str, ...]]
    """The names that stand for several libraries, such as MLIR_DIALECT_LIBS and LLVMNative."""
    header_generators: tuple[str, ...]
    built: tuple[str, ...] = ()

    @classmethod
    def of_build(cls, build: Path) -> Self:
        """Read it from a configured build folder. LLVM's distributions add no dependencies, so CMake's own are used."""
        by_id = {key: each for key, each in read_graph(build, with_abstract=True).items() if not each.get("imported")}
        by_name = {each["name"]: each for each in by_id.values()}
        targets = {name: _target(each, by_id, by_name) for name, each in sorted(by_name.items())}
        generators = (name for name, each in sorted(by_name.items()) if _generates_headers(each, build))
        kept = {name: target for name, target in targets.items() if target}
        return cls(kept, _groups(build, kept), tuple(generators))

    @classmethod
    def of_toolchain(cls, prefix: Path) -> Self:
        return documents.read(prefix / FILE_NAME, cls)

    @property
    def to_install(self) -> tuple[str, ...]:
        return tuple(name for name in self.built if name in self.targets and self.targets[name].is_installable)

    @property
    def omitted_libraries(self) -> tuple[str, ...]:
        libraries = {name for name, target in self.targets.items() if target.is_library and target.is_installable}
        return tuple(sorted(libraries.difference(self.built)))

    def resolve(self, needs: Iterable[str]) -> set[str]:
        """Return the targets that a project means by these names. A name that this source lacks means none."""
        meanings = {name: (name,) for name, target in self.targets.items() if target.is_installable} | self.groups
        # LLVM takes its components in any letter case.
        components = {name.lower(): found for name, found in meanings.items() if name.startswith("LLVM")}
        return {name for need in needs for name in meanings.get(need) or components.get(need.lower(), ())}

    def closure(self, roots: Iterable[str]) -> set[str]:
        """Return the roots and all that they link."""
        reached, pending = set[str](), list(roots)
        while pending:
            if (name := pending.pop()) not in reached:
                reached.add(name)
                pending += self.targets[name].links if name in self.targets else ()
        return reached

    def lacking(self, needs: Iterable[str]) -> list[str]:
        """Return those of the names that mean something that is not built."""
        built = set(self.built)
        return [need for need in needs if need not in built and not self.resolve([need]) <= built]

    def files_to_compile(self, needs: Iterable[str]) -> int:
        return sum(self.targets[name].files for name in self.closure(self.resolve(needs)) - set(self.built))

    def with_built(self, names: Iterable[str]) -> Self:
        return replace(self, built=tuple(sorted(set(names))))


def _target(described: dict[str, Any], by_id: dict[str, Any], by_name: dict[str, Any]) -> Target | None:
    name, kind = described["name"], described["type"]

    def names_under(*keys: str) -> tuple[str, ...]:
        ids = (each.get("id") for key in keys for each in described.get(key, ()))
        return tuple(sorted({by_id[each]["name"] for each in ids if each in by_id}))

    if kind == "UTILITY":
        # Such as llvm-ranlib, which is a link to llvm-ar.
        programs = tuple(each for each in names_under("orderDependencies") if by_name[each]["type"] == "EXECUTABLE")
        return Target(programs) if programs and f"install-{name}" in by_name else None
    return Target(
        links=names_under("linkLibraries", "interfaceLinkLibraries", "objectDependencies"),
        files=sum("compileGroupIndex" in source for source in described.get("sources", ())),
        is_library=kind in _LIBRARY_TYPES,
        is_installable="install" in described or kind == "INTERFACE_LIBRARY",
    )


def _generates_headers(described: dict[str, Any], build: Path) -> bool:
    rules = (source["path"].removeprefix(str(build)) for source in described.get("sources", ()))
    return described["type"] == "UTILITY" and any(map(_GENERATED_HEADER.fullmatch, rules))


def _groups(build: Path, targets: dict[str, Target]) -> dict[str, tuple[str, ...]]:
    """MLIR lists its groups in its CMake package. LLVM's are those of `llvm_map_components_to_libnames`."""
    text = "".join(path.read_text(encoding="utf-8") for path in sorted(build.glob("lib*/cmake/*/*Config.cmake")))
    settings = re.findall(r'(?m)^set(?:\(|_property\(GLOBAL PROPERTY )(\w+) "?([\w;.-]*)"?\)', text)
    values = {name: value.split(";") for name, value in settings}
    back_ends, native = values.get("LLVM_TARGETS_TO_BUILD", []), values.get("LLVM_NATIVE_ARCH", [])

    def parts(of: Iterable[str], *kinds: str) -> list[str]:
        all_kinds = ("CodeGen", "AsmParser", "Desc", "Disassembler", "Info", "Utils")
        return [f"LLVM{back_end}{kind}" for back_end in of for kind in kinds or all_kinds]

    groups = {name: value for name, value in values.items() if re.fullmatch(r"MLIR_\w+_LIBS|LLVM_AVAILABLE_LIBS", name)}
    groups |= {f"LLVM{back_end}": parts([back_end]) for back_end in back_ends}
    groups |= {f"LLVMAllTargets{kind}s": parts(back_ends, kind) for kind in ("CodeGen", "AsmParser", "Desc", "Info")}
    groups |= {
        "LLVMAllTargetsDisassemblers": parts(back_ends, "Disassembler"),
        "LLVMAllTargetsMCAs": parts(back_ends, "TargetMCA"),
        "LLVMAllTargets": parts(back_ends),
        "LLVMNative": parts(native),
        "LLVMNativeCodeGen": parts(native, "CodeGen", "Desc", "Info"),
        "LLVMEngine": [*parts(native), "LLVMMCJIT", "LLVMInterpreter"],
        "LLVMAll": [name for name in targets if name.startswith("LLVM")],
    }
    installable = {name for name, target in targets.items() if target.is_installable}
    return {group: tuple(name for name in names if name in installable) for group, names in groups.items()}
