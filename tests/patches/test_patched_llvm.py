"""The patch series, on really patched builds. docs/patches.md says how to make them and run this."""

import io
import json
import operator
import os
import random

import pytest
from support.bytecode import Bytecode, read_varint, varints
from support.harness import ROOT, run, toyforge

from toyforge.toolchain.model import open_prefix
from toyforge.toolchain.probes import ScratchProject

FLOATS = "tf32 f8E5M2 f8E4M3 f8E4M3FN f8E5M2FNUZ f8E4M3FNUZ f8E4M3B11FNUZ f8E3M4 f4E2M1FN f6E2M3FN f6E3M2FN f8E8M0FNU"
AFFINE_MAP = 23
DIMENSION, SYMBOL, CONSTANT = 0, 1, 2
OPERATORS = {
    3: ("+", operator.add),
    4: ("*", operator.mul),
    5: ("mod", operator.mod),
    6: ("floordiv", operator.floordiv),
    7: ("ceildiv", lambda left, right: -(-left // right)),
}


class Tool:
    """The bytecode probe, linked against one toolchain."""

    def __init__(self, variable, folder):
        self.prefix, self.folder = ROOT / os.environ[variable], folder
        self.program = ScratchProject(open_prefix(self.prefix), ROOT / "llvm", folder).build("bytecode")

    def read(self, content):
        (self.folder / "input").write_bytes(content)
        return run(self.program, self.folder / "input", self.folder / "output")

    def save(self, *attributes):
        """Return the module's text as MLIR prints it, and its bytecode."""
        text = (
            self.read(f"module attributes {{a.b = [{', '.join(attributes)}]}} {{}} loc(unknown)".encode())
            .check()
            .stdout
        )
        return text, (self.folder / "output").read_bytes()


@pytest.fixture(scope="module")
def readers(tmp_path_factory):
    return Tool("TOY_TEST_READERS", tmp_path_factory.mktemp("readers"))


@pytest.fixture(scope="module")
def writer(tmp_path_factory):
    return Tool("TOY_TEST_WRITER", tmp_path_factory.mktemp("writer"))


def random_tree(chance, depth):
    if depth == 0:
        kind = chance.choice([DIMENSION, SYMBOL, CONSTANT])
        return kind, chance.randint(-(10 ** chance.randrange(7)), 999) if kind == CONSTANT else chance.randrange(3)
    kind = chance.choice(list(OPERATORS))
    factor = chance.choice([(SYMBOL, chance.randrange(3)), (CONSTANT, chance.randint(1, 300))])
    return kind, random_tree(chance, depth - 1), random_tree(chance, chance.randrange(depth)) if kind == 3 else factor


def spell(tree):
    if tree[0] in OPERATORS:
        return f"({spell(tree[1])} {OPERATORS[tree[0]][0]} {spell(tree[2])})"
    return ("d", "s", "")[tree[0]] + str(tree[1])


def evaluate(tree, point):
    if tree[0] in OPERATORS:
        return OPERATORS[tree[0]][1](evaluate(tree[1], point), evaluate(tree[2], point))
    return tree[1] if tree[0] == CONSTANT else point[tree[0]][tree[1]]


def decode_tree(stream):
    kind = read_varint(stream)
    if kind in OPERATORS:
        return kind, decode_tree(stream), decode_tree(stream)
    number = read_varint(stream)
    return kind, (number >> 1) ^ -(number & 1) if kind == CONSTANT else number


def map_entry(file):
    (entry,) = (each for each in file.attributes if each.is_native and each.payload.startswith(varints(AFFINE_MAP)))
    return entry


def random_maps(count):
    chance = random.Random(21)
    for _ in range(count):
        trees = [random_tree(chance, chance.randrange(5)) for _ in range(chance.randrange(4))]
        yield trees, f"affine_map<(d0, d1, d2, d3)[s0, s1, s2] -> ({', '.join(map(spell, trees))})>"


def test_random_maps_round_trip_and_decode_to_the_same_function(readers, writer):
    chance = random.Random(4)
    for trees, text in random_maps(300):
        printed, saved = writer.save(text)
        assert writer.read(saved).check().stdout == readers.read(saved).check().stdout == printed
        stream = io.BytesIO(map_entry(Bytecode(saved)).payload)
        assert [read_varint(stream) for _ in range(4)] == [AFFINE_MAP, 4, 3, len(trees)]
        decoded = [decode_tree(stream) for _ in trees]
        assert stream.read() == b""
        point = [chance.randint(-50, 50) for _ in range(4)], [chance.randint(1, 50) for _ in range(3)]
        assert [evaluate(tree, point) for tree in decoded] == [evaluate(tree, point) for tree in trees]


def test_the_exact_bytes_of_a_map(writer):
    _, saved = writer.save("affine_map<(d0, d1)[s0] -> (d1 mod s0, d0 * -3)>")
    assert map_entry(Bytecode(saved)).payload == varints(23, 2, 1, 2, *(5, 0, 1, 1, 0), *(4, 0, 0, 2, 5))


@pytest.mark.parametrize(("code", "name"), list(enumerate(FLOATS.split(), 21)))
def test_each_float_type_is_its_code_and_no_more(readers, writer, code, name):
    printed, saved = writer.save(name, f"1.0 : {name}")
    assert [(each.is_native, each.payload) for each in Bytecode(saved).types] == [(True, varints(code))]
    assert readers.read(saved).check().stdout == printed


def test_readers_alone_write_what_an_unpatched_tool_reads_and_old_files_still_load(readers, writer, prebuilt):
    attributes = [*FLOATS.split(), *(text for _, text in random_maps(300))]
    printed, saved = readers.save(*attributes)
    mlir_opt = prebuilt.prefix / "bin/mlir-opt"
    assert run(mlir_opt, "--mlir-print-local-scope", stdin=saved).check().stdout.strip() == printed.strip()
    old = run(mlir_opt, "--emit-bytecode", stdin=printed).check().raw_stdout
    assert readers.read(old).stdout == writer.read(old).stdout == printed
    native = writer.save(*attributes)[1]
    run(mlir_opt, stdin=native).refused(1, "unknown")
    print(f"as text {len(saved)} bytes, native {len(native)} bytes")
    assert len(native) < len(saved)


@pytest.mark.parametrize(
    ("payload", "words"),
    [
        ((1, 0, 1, 8), "unknown kind 8"),
        ((1, 0, 1, 0, 1), "position 1 is out of range"),
        ((1, 0, 1, 1, 0), "position 0 is out of range"),
        ((1, 0, 1, 3, 0, 0), "end of the bytecode"),
        ((1, 0, 2, 0, 0), "end of the bytecode"),
        ((1,), "end of the bytecode"),
        ((1, 0, 2**60), "a count is above"),
        ((2**32, 0, 0), "a count is above"),
        ((1, 0, 1, *[3] * 200_000), "nested deeper"),
        ((1, 0, 1, 4, 0, 0, 0, 0), "not affine"),
        ((1, 0, 1, 0, 0, 0), "trailing bytes"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_map_is_a_diagnostic(readers, writer, payload, words):
    file = Bytecode(writer.save("affine_map<(d0) -> (d0)>")[1])
    readers.read(bytes(file)).check()
    map_entry(file).payload = varints(AFFINE_MAP, *payload)
    readers.read(bytes(file)).refused(1, words)


def test_a_map_too_deep_for_the_reader_is_written_as_text(writer):
    dimensions = [f"d{index}" for index in range(600)]
    printed, saved = writer.save(f"affine_map<({', '.join(dimensions)}) -> ({' + '.join(dimensions)})>")
    assert b"affine_map" in saved
    assert writer.read(saved).check().stdout == printed


def test_the_probes_tell_the_toolchains_apart(readers, writer):
    for tool, storage in [(readers, "as text"), (writer, "natively")]:
        results = json.loads(toyforge("toolchain-verify", "--toolchain", tool.prefix, "--json").check().stdout)
        details = {each["probe"]: each["detail"] for each in results}
        assert details["bytecode"] == f"stores maps {storage}, small floats {storage}; reads native files"
        assert details["type walk"] == "13 rules hold"
