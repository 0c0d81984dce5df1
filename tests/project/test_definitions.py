"""-DNAME=VALUE on the command line."""

from support.harness import toyforge
from support.tiny_project import TinyProject

_CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(tiny NONE)
set(WORD plain CACHE STRING "")
file(WRITE ${CMAKE_BINARY_DIR}/said "${WORD}|${MORE}")
"""


def test_a_definition_beats_the_settings_and_holds_for_one_command(tmp_path, toolchain):
    project = TinyProject.create(tmp_path, toolchain)
    project.write({"CMakeLists.txt": _CMAKE, "toyforge.yaml": "format: 1\nproject: {cmake_args: [-DWORD=stored]}\n"})
    result = project("exec", "-DWORD=a=b c", "-D", "MORE:STRING=x;y", "--", "echo", "-DMORE=kept").check()
    assert result.stdout == "-DMORE=kept\n"
    assert (project.tree / "said").read_text() == "a=b c|x;y"
    project("build").check()
    assert (project.tree / "said").read_text() == "stored|"


def test_a_definition_is_refused_for_toy_and_shown_in_the_help():
    toyforge("build", "--chapter", "1", "-DWORD=1").refused(2, "no effect on Toy")
    shown = toyforge("watch", "--help").check().stdout
    assert "-DNAME=VALUE" in shown
    assert "None" not in shown
