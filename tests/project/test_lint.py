"""`lint` in a user's project."""

import pytest
from support.tiny_project import TinyProject

CROOKED = "int   crooked( ) {return 1;}\n"
OLD_NULL = "int *nothing() { return 0; }\n"


@pytest.fixture
def project(tmp_path, toolchain):
    return TinyProject.create(tmp_path, toolchain).write({"other.cpp": CROOKED, "third_party/theirs.cpp": CROOKED})


def test_the_projects_own_style_is_checked_and_fixed_in_its_own_files(project):
    project.write({".clang-format": "BasedOnStyle: LLVM\nAllowShortFunctionsOnASingleLine: None\nIndentWidth: 3\n"})
    result = project("lint").refused(1)
    assert "other.cpp:1:" in result.stdout + result.stderr
    assert "theirs.cpp" not in result.stdout + result.stderr
    assert (project.root / "other.cpp").read_text() == CROOKED
    project("lint", "--fix").check()
    assert (project.root / "other.cpp").read_text() == "int crooked() {\n   return 1;\n}\n"
    assert (project.root / "third_party/theirs.cpp").read_text() == CROOKED


def test_a_project_without_settings_is_never_changed(project):
    project("lint").refused(1, "LLVM's style")
    project("lint", "--fix").refused(2, "nothing was changed")
    assert (project.root / "other.cpp").read_text() == CROOKED


def test_clang_tidy_has_the_projects_checks(project):
    project.write({".clang-tidy": "Checks: -*,modernize-use-nullptr\n", "other.cpp": OLD_NULL})
    result = project("lint").refused(1)
    assert "other.cpp:1:25: warning: use nullptr" in result.stdout + result.stderr
    project("lint", "--fix").check()
    assert (project.root / "other.cpp").read_text() == OLD_NULL.replace("0", "nullptr")


@pytest.mark.parametrize("name", [".clang-format", ".clang-tidy"])
def test_settings_that_cannot_be_read_are_an_error(project, name):
    project.write({name: "NoSuchKey: [\n"})("lint").refused(1, f"{name[1:]} has failed")
