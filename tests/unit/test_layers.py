"""Imports point one way."""

import re

import pytest
from support.harness import ROOT

LAYERS = ("base", "execution", "toolchain", "container", "project", "toy", "tasks")


def source_of(layer):
    return "".join(path.read_text() for path in (ROOT / "toyforge" / layer).rglob("*.py"))


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_layer(layer):
    text = source_of(layer)
    imported = set(re.findall(r"(?m)^\s*(?:from|import) toyforge(?:\.| import )(\w+)", text))
    assert imported <= set(LAYERS[: LAYERS.index(layer) + 1])
    assert not re.search(r"(?m)^\s*(from|import) invoke", text)


def test_the_project_layer_knows_nothing_of_toy():
    assert re.findall(r"(?i).*(?:chapter|\btoy(?!forge|_)).*", source_of("project")) == []
