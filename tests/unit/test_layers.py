"""Imports point one way."""

import re

import pytest
from support.harness import ROOT

MAY_IMPORT = {
    "base": set(),
    "execution": {"base"},
    "toolchain": {"base", "execution"},
    "generator": {"base"},
    "workflows": {"base", "execution", "toolchain", "generator"},
}


@pytest.mark.parametrize("layer", MAY_IMPORT)
def test_layer(layer):
    text = "".join(path.read_text() for path in (ROOT / "toyforge" / layer).rglob("*.py"))
    assert set(re.findall(r"from toyforge\.(\w+)", text)) <= MAY_IMPORT[layer] | {layer}
    assert not re.search(r"(?m)^\s*(from|import) invoke", text)
