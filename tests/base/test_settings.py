import pytest

from toyforge.base import settings
from toyforge.base.errors import UsageError


@pytest.fixture
def file(tmp_path):
    return tmp_path / "toyforge.yaml"


def test_a_flag_beats_a_variable_beats_the_file_beats_the_default(file):
    assert settings.load(file, {}, {}).jobs is None
    file.write_text("jobs: 1\nccache: false\n")
    assert settings.load(file, {"TOYFORGE_JOBS": ""}, {"jobs": None}).jobs == 1
    assert settings.load(file, {"TOYFORGE_JOBS": "2"}, {}).jobs == 2
    merged = settings.load(file, {"TOYFORGE_JOBS": "2"}, {"jobs": "3"})
    assert (merged.jobs, merged.ccache) == (3, False)


@pytest.mark.parametrize(
    ("text", "variables", "flags", "words"),
    [
        ("tolchain: x", {}, {}, "Did you mean toolchain?"),
        ("", {"TOYFORGE_JOB": "2"}, {}, "Did you mean TOYFORGE_JOBS?"),
        ("jobs: many", {}, {}, "toyforge.yaml: Expected `int"),
        ("", {"TOYFORGE_CONTAINER": "maybe"}, {}, "TOYFORGE_CONTAINER: Expected `bool`"),
        ("", {}, {"jobs": "0"}, "--jobs: Expected `int` >= 1"),
        ("- a list", {}, {}, "`key: value`"),
        ("jobs: [", {}, {}, "not valid YAML"),
        ("1: 2", {}, {}, "toyforge.yaml"),
        ("format: 2", {}, {}, "Update toyforge"),
    ],
)
def test_a_wrong_setting_names_its_origin(file, text, variables, flags, words):
    file.write_text(text)
    with pytest.raises(UsageError) as caught:
        settings.load(file, variables, flags)
    assert words in f"{caught.value.cause} {caught.value.remedy}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_files_as_editors_save_them(file, encoding):
    file.write_bytes("# é\r\nformat: '1'\r\njobs: 3\r\n".encode(encoding))
    assert settings.load(file, {}, {}).jobs == 3


def test_paths_in_the_file_are_relative_to_it(file):
    file.write_text("home: cache\ntoolchain: ./my llvm\n")
    loaded = settings.load(file, {}, {})
    assert (loaded.home, loaded.toolchain) == (str(file.parent / "cache"), str(file.parent / "my llvm"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "format: 1\ntoolchain: source\n"),
        ("# mine\njobs: 2", "# mine\njobs: 2\ntoolchain: source\n"),
        ("toolchain: prebuilt  # why\r\njobs: 2\r\n", "toolchain: source  # why\r\njobs: 2\r\n"),
    ],
)
def test_storing_a_toolchain_keeps_the_rest_of_the_file(file, before, after):
    if before:
        file.write_bytes(before.encode())
    settings.store_toolchain(file, "source")
    assert file.read_bytes().decode() == after


@pytest.mark.parametrize("content", [b"{jobs: 2}", "jobs: 2".encode("utf-16")])
def test_a_file_that_cannot_be_edited_safely_is_left_alone(file, content):
    file.write_bytes(content)
    with pytest.raises(UsageError, match="cannot edit"):
        settings.store_toolchain(file, "source")
    assert file.read_bytes() == content
