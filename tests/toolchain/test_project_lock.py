"""A toyforge.lock that contradicts itself is refused, and a sound one is not."""

import copy
import json

import pytest
from support.harness import ROOT, toyforge
from support.locks import HERE, RELEASE, SOURCE, TOOLS, conda, package, release_entry
from support.tiny_channel import OTHER


def install(folder, text, pin):
    """Try to install from this lock, with settings that have `pin`, and a channel that has no packages."""
    llvm = {"repository": "./llvm", "commit": pin["commit"]} if "commit" in pin else {"version": pin["version"]}
    (folder / "toyforge.yaml").write_text(
        json.dumps({"llvm": llvm, "packages": pin.get("packages", []), "project": {}})
    )
    (folder / "toyforge.lock").write_text(text)
    env = {"TOYFORGE_HOME": str(folder / "cache"), "TOYFORGE_CONDA_MIRROR": str(folder), "TOYFORGE_TOOLCHAIN": ""}
    return toyforge("toolchain-install", cwd=folder, env=env)


@pytest.mark.parametrize(("lock", "words"), [(RELEASE, "Installing LLVM/MLIR 21.1.8"), (SOURCE, "not built yet")])
def test_a_sound_lock_is_acted_on(tmp_path, lock, words):
    install(tmp_path, json.dumps(lock), lock["pin"]).refused(1, words)


@pytest.mark.parametrize("path", sorted((ROOT / "llvm/locks").glob("prebuilt*.json")), ids=lambda path: path.stem)
def test_real_packages_make_no_contradiction(tmp_path, path):
    real = {key: value for key, value in json.loads(path.read_text()).items() if key != "format"}
    lock = {"pin": {"version": real["specs"][0].partition("==")[2]}, "platforms": {real["platform"]: {"conda": real}}}
    install(tmp_path, json.dumps(lock), lock["pin"]).refused(1, "Installing LLVM/MLIR")


@pytest.mark.parametrize(
    ("sound", "place", "value", "words"),
    [
        (RELEASE, "pin/version", "20.1.8", "21.1.8, not 20.1.8"),
        (RELEASE, "pin/packages", ["fmt>=11", "gtest"], "not solved for gtest"),
        (RELEASE, "pin/packages", ["fmt>=12"], "not solved for fmt>=12"),
        (RELEASE, "pin/packages", [], "adds fmt"),
        (RELEASE, "recipe", SOURCE["recipe"], "`recipe` does not fit"),
        (RELEASE, "HERE", release_entry(OTHER), f"was made for {OTHER}"),
        (RELEASE, f"platforms/{OTHER}", release_entry(HERE), f"was made for {HERE}"),
        (RELEASE, "HERE/conda/packages/0/subdir", OTHER, f"which is for {OTHER}"),
        (RELEASE, "HERE/conda/packages/0", package("zlib"), "lacks fmt>=11"),
        (RELEASE, "HERE/conda/packages/0", package("fmt", "9.1"), "fmt-9.1-h0_0.conda for fmt>=11"),
        (RELEASE, "HERE/conda/packages/1", package("mlir", "20.1.8"), "mlir 20.1.8, not 21.1.8"),
        (RELEASE, "HERE/conda/packages/5", package("libllvm20", "20.1.8"), "libllvm 20.1.8, not 21.1.8"),
        (RELEASE, "HERE/conda/packages/6", package("fmt", "12"), "has fmt twice"),
        (RELEASE, "HERE/conda/packages/6/sha256", package("lld")["sha256"], "to two files"),
        (RELEASE, "HERE/conda/specs/0", "mlir==20.1.8", "not solved for mlir==21.1.8"),
        (RELEASE, "HERE/with_packages", conda(TOOLS), "has `with_packages`"),
        (SOURCE, "HERE", release_entry(HERE), "holds a prebuilt release"),
        (SOURCE, "recipe/compiler", "22.1.0", "21.1.8, not 22.1.0"),
        (SOURCE, "HERE/with_packages", None, "lacks fmt>=11"),
        (SOURCE, "HERE/with_packages/packages/1/sha256", "b" * 64, "not in `with_packages`"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_lock_that_contradicts_itself(tmp_path, sound, place, value, words):
    part = lock = copy.deepcopy(sound)
    *above, last = (int(key) if key.isdigit() else key for key in place.replace("HERE", f"platforms/{HERE}").split("/"))
    for key in above:
        part = part[key]
    part[last] = value
    install(tmp_path, json.dumps(lock), lock["pin"]).refused(1, "contradicts itself", words, "toolchain-lock")


def test_a_key_that_comes_twice(tmp_path):
    text = json.dumps(RELEASE).replace('"version"', '"version": "20.1.8", "version"')
    install(tmp_path, text, RELEASE["pin"]).refused(1, "`version` twice")
