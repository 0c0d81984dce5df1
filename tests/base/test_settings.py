import pytest

from toyforge.base import settings
from toyforge.base.errors import UsageError


@pytest.fixture
def file(tmp_path):
    return tmp_path / "toyforge.yaml"


def test_a_flag_beats_a_variable_beats_the_file_beats_the_default(file):
    assert settings.read(file).merged({}, {}).jobs is None
    file.write_text("jobs: 1\nccache: false\n")
    assert settings.read(file).merged({"TOYFORGE_JOBS": ""}, {"jobs": None}).jobs == 1
    assert settings.read(file).merged({"TOYFORGE_JOBS": "2"}, {}).jobs == 2
    merged = settings.read(file).merged({"TOYFORGE_JOBS": "2"}, {"jobs": "3"})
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
        ("jobs: [", {}, {}, "not valid YAML: while parsing a flow node did not find expected node content at line 2"),
        ("1: 2", {}, {}, "toyforge.yaml"),
        ("format: 2", {}, {}, "Update toyforge"),
    ],
)
def test_a_wrong_setting_names_its_origin(file, text, variables, flags, words):
    file.write_text(text)
    with pytest.raises(UsageError) as caught:
        settings.read(file).merged(variables, flags)
    assert words in f"{caught.value.cause} {caught.value.remedy}"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_files_as_editors_save_them(file, encoding):
    file.write_bytes("# é\r\nformat: '1'\r\njobs: 3\r\n".encode(encoding))
    assert settings.read(file).merged({}, {}).jobs == 3


def test_paths_in_the_file_are_relative_to_it(file):
    file.write_text("home: cache\ntoolchain: ./my llvm\n")
    loaded = settings.read(file).merged({}, {})
    assert (loaded.home, loaded.toolchain) == (str(file.parent / "cache"), str(file.parent / "my llvm"))


def test_a_file_is_read_once(file):
    assert not settings.read(file).declares_project
    file.write_text("project:\nhome: cache\n")
    read = settings.read(file)
    file.unlink()
    assert read.declares_project
    assert read.merged({}, {}).home == str(file.parent / "cache")
    assert read.merged({}, {"jobs": 2}).project == settings.ProjectSettings()
    assert read.values == {"project": {}, "home": "cache"}


def test_variables_that_are_not_settings_are_known(file):
    variables = {"TOYFORGE_VENV": "/a", "TOYFORGE_LENIENT_CERTIFICATES": "1"}
    assert settings.read(file).merged(variables, {}) == settings.Settings()


NESTED = """project:
    source: 'a'  # inner
    cmake_args:
      - -DA=1
      # between

      - "é b"
    skip_tests: [a, b]
container: off
"""


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (None, "format: 1\ntoolchain: source\n"),
        ("# mine", "# mine\ntoolchain: source\n"),
        ("packages: [\n  a, # why\n]\njobs:   2", "packages: [\n  a, # why\n]\njobs:   2\ntoolchain: source\n"),
        ("\ufeffjobs: 2\r\n", "\ufeffjobs: 2\r\ntoolchain: source\r\n"),
        ("\ufefftoolchain: pinned  # why\r\njobs: 2\r\n", "\ufefftoolchain: source  # why\r\njobs: 2\r\n"),
        ("# licence\n---\ntoolchain:\n  pinned\n# end\n", "# licence\n---\ntoolchain: source\n# end\n"),
        (f"toolchain: pinned\n{NESTED}", f"toolchain: source\n{NESTED}"),
        ("{toolchain: pinned, jobs: 2}", "{toolchain: source, jobs: 2}\n"),
    ],
)
def test_storing_a_toolchain_keeps_the_rest_of_the_file(file, before, after):
    if before:
        file.write_bytes(before.encode())
    settings.store_toolchain(file, "source")
    assert file.read_bytes().decode() == after


@pytest.mark.parametrize("name", ["no", "21.1", "/a: b #c", "/long name" * 20])
def test_a_stored_name_is_read_back_as_it_was(file, name):
    file.write_text("toolchain: prebuilt\n")
    settings.store_toolchain(file, name)
    assert settings.read(file).values == {"toolchain": name}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"{jobs: 2}", "cannot edit"),
        (b"toolchain: a\ntoolchain: b\n", "cannot edit"),
        (b"toolchain: a\npackages: [\n  b, # ruamel.yaml loses this\n  c,\n]\n", "cannot edit"),
        ("jobs: 2".encode("utf-16"), "is UTF-16"),
        ("jobs: 2\n# é".encode("latin-1"), "line 2 of .* is not UTF-8"),
    ],
)
def test_a_file_that_cannot_be_edited_safely_is_left_alone(file, content, words):
    file.write_bytes(content)
    with pytest.raises(UsageError, match=words):
        settings.store_toolchain(file, "source")
    assert file.read_bytes() == content
