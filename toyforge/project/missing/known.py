"""The well-known dependencies of compilers: how a project names each, and which package of conda-forge has it."""

import re
from typing import NamedTuple


class Dependency(NamedTuple):
    packages: tuple[str, ...]
    names: str
    """An expression for what find_package, find_program, pkg-config, a linker or Python may call it."""
    headers: tuple[str, ...] = ()
    """Its headers, or their folders with a `/` at the end."""


CLANG = Dependency(("clangdev",), "clang(-cpp|(?-i:[A-Z])\\w+)?", ("clang/", "clang-c/"))

_KNOWN = (
    CLANG,
    Dependency(("benchmark",), "benchmark", ("benchmark/benchmark.h",)),
    Dependency(("bison",), "bison|yacc"),
    Dependency(("catch2",), "catch2", ("catch2/",)),
    Dependency(("cli11",), "cli11", ("CLI/CLI.hpp",)),
    Dependency(("doctest",), "doctest", ("doctest/",)),
    Dependency(("eigen",), "eigen3?", ("Eigen/", "eigen3/")),
    Dependency(("flex",), "flex|fl", ("FlexLexer.h",)),
    Dependency(("fmt",), "fmt", ("fmt/",)),
    Dependency(("gmp",), "gmp(xx)?", ("gmp.h", "gmpxx.h")),
    Dependency(("gtest", "gmock"), "googletest|(llvm_)?g(test|mock)(_main)?", ("gtest/", "gmock/")),
    Dependency(("libboost-devel",), "boost(_\\w+)?", ("boost/",)),
    Dependency(("libprotobuf",), "protobuf|protoc", ("google/protobuf/",)),
    Dependency(("libz3",), "(lib)?z3", ("z3.h", "z3++.h")),
    Dependency(("nanobind",), "nanobind", ("nanobind/",)),
    Dependency(("nlohmann_json",), "nlohmann_json", ("nlohmann/",)),
    Dependency(("numpy",), "numpy"),
    Dependency(("pkg-config",), "pkg-?config"),
    Dependency(("pybind11",), "pybind11", ("pybind11/",)),
    Dependency(("python",), "python(3|interp|libs)?", ("Python.h",)),
    Dependency(("spdlog",), "spdlog", ("spdlog/",)),
    Dependency(("yaml-cpp",), "yaml-cpp", ("yaml-cpp/",)),
)


def named(name: str) -> Dependency | None:
    return next((each for each in _KNOWN if re.fullmatch(each.names, name, re.IGNORECASE)), None)


def with_header(header: str) -> Dependency | None:
    return next((each for each in _KNOWN if header.startswith(each.headers)), None)
