"""A toolchain's name and a file's suffix mean the same in any letter case."""

import json

import pytest
from support.harness import ROOT, toyforge
from support.tiny_channel import installed

from toyforge.toolchain.source import patches
from toyforge.tutorial.examples.cases import examples_in

IR = (ROOT / "toy/test/Dialect/ops.mlir").read_text()


@pytest.mark.parametrize("source", ["file", "variable"])
def test_a_toolchains_name_in_the_settings(source, prebuilt, checkout):
    (checkout / "toyforge.yaml").write_text("format: 1\n" + ("toolchain: PREBUILT\n" if source == "file" else ""))
    checkout.env["TOYFORGE_TOOLCHAIN"] = "Prebuilt" if source == "variable" else ""
    listings = json.loads(checkout("toolchain-list", "--json").check().stdout)
    assert [each["prefix"] for each in listings if each["selected"]] == [str(prebuilt.prefix)]
    assert installed(checkout) == prebuilt.prefix


def test_a_toolchains_name_or_id_as_an_argument(prebuilt, checkout):
    assert installed(checkout, "--name", prebuilt.manifest.id.upper()) == prebuilt.prefix
    checkout("toolchain-use", "PREBUILT").check()
    assert "toolchain: prebuilt\n" in (checkout / "toyforge.yaml").read_text()


def test_ir_is_read_as_ir(compilers, tmp_path):
    printed = []
    for name in ("p.mlir", "P.MLIR"):
        (tmp_path / name).write_text(IR)
        printed.append(toyforge("run", tmp_path / name, "--emit", "mlir").check())
    assert "toy.func" in printed[0].stdout
    assert printed[1].stdout == printed[0].stdout


def test_explore_tells_ir_from_toy(compilers, tmp_path):
    (tmp_path / "P.MLIR").write_text("toy.func @main() {\n  toy.return\n}\n")
    assert "AST" not in toyforge("explore", tmp_path / "P.MLIR", "--chapter", 3).check().stdout
    (tmp_path / "P.TOY").write_text("def main() {}\n")
    toyforge("explore", tmp_path / "P.TOY", "--pipeline", "cse").refused(2, "P.TOY is a Toy program")


def test_no_example_and_no_patch_is_passed_over(tmp_path):
    (tmp_path / "MINE.TOY").touch()
    assert list(examples_in(tmp_path)) == ["MINE"]
    patch = min((ROOT / "llvm/patches").glob("*.patch")).read_bytes()
    for name in ("0001-FIX.PATCH", "0002-MORE.OPTIONAL.PATCH"):
        (tmp_path / name).write_bytes(patch)
    assert [each.name for each in patches.choose(tmp_path, series=True, names=())] == ["0001-FIX.PATCH"]
