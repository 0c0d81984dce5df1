"""A project of a few lines that uses each way in which a build can depend on a file, and the changes that befall it."""

import json
import os
import random
import shutil

LONG_AGO = (1_000_000_000, 1_000_000_000)

_LISTS = """\
cmake_minimum_required(VERSION 3.25)
project(small CXX)
option(LOUD "" {loud})
file(STRINGS VERSION version)
execute_process(COMMAND sh ${{CMAKE_SOURCE_DIR}}/scripts/ask.sh OUTPUT_VARIABLE answer OUTPUT_STRIP_TRAILING_WHITESPACE)
{configured}
add_custom_command(OUTPUT made.h COMMAND sh ${{CMAKE_SOURCE_DIR}}/scripts/make.sh > made.h)
file(GLOB sources src/*.cpp)
add_executable({tool} ${{sources}} made.h)
target_include_directories({tool} PRIVATE {folders} ${{CMAKE_BINARY_DIR}} last)
target_compile_definitions({tool} PRIVATE LOUD=$<BOOL:${{LOUD}}> VERSION=${{version}} ANSWER=${{answer}} SET=${{SET}})
add_custom_command(TARGET {tool} POST_BUILD COMMAND cp -r ${{CMAKE_SOURCE_DIR}}/data .)
enable_testing()
add_test(NAME tool COMMAND sh -c "./one && cat data/needed.txt && test $MOOD != 3")
"""
_MAIN = """\
#include <vector>
#include "value.h"
#include "configured.h"
#include "made.h"
#include <cstdio>
#if __has_include("extra.h")
#include "extra.h"
#else
#define EXTRA 0
#endif
int main() {{
  std::printf("%d %d %d %d %d %d %d %d %d %s\\n",
              {number}, VALUE, CONFIGURED, MADE, EXTRA, LOUD, VERSION, ANSWER, SET, {place});
}}
"""


class History:
    def __init__(self, seed):
        self.chance, self.count = random.Random(seed), 0
        self.choices = {"loud": "OFF", "tool": "one", "folders": "first .second", "configured": "", "place": '""'}
        self.number, self.preset = 0, {"cacheVariables": {"SET": "0"}, "environment": {"MOOD": "0"}}
        self.files = {
            "toyforge.yaml": "project: {preset: usual}\n",
            "VERSION": "1\n",
            "scripts/ask.sh": 'cat "$(dirname "$0")/answer.h"\n',
            "scripts/answer.h": "1\n",
            "scripts/make.sh": 'echo "#define MADE $(cd "$(dirname "$0")"; cat table.txt ../README.md) + $MOOD"\n',
            "README.md": "",
            "scripts/table.txt": "1",
            ".second/value.h": "#define VALUE 1\n",
            "last/configured.h": "#define CONFIGURED 0\n",
            "configured.h.in": "#define CONFIGURED 1\n",
            "data/needed.txt": "1\n",
            "data/other.h": "1\n",
        }
        self.earlier = []

    def write_to(self, root):
        """Bring a clone to the present state, as an editor would, or with old times as from a backup."""
        preset = {"version": 3, "configurePresets": [{"name": "usual", **self.preset}]}
        files = self.files | {
            "CMakeLists.txt": _LISTS.format(**self.choices),
            "CMakePresets.json": json.dumps(preset),
            "src/main.cpp": _MAIN.format(number=self.number, **self.choices),
        }
        is_restored = self.chance.random() < 0.3
        for path in [path for path in root.rglob("*") if path.relative_to(root).parts[0] != "build"]:
            if path.is_file() and str(path.relative_to(root)) not in files:
                path.unlink()
        for name, text in files.items():
            if not ((root / name).exists() and (root / name).read_text() == text):
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_text(text)
                if is_restored:
                    os.utime(root / name, LONG_AGO)
        if self.chance.random() < 0.1:
            shutil.rmtree(root / "build", ignore_errors=True)

    def change(self, kind):
        self.count += 1
        state = (self.files, self.choices, self.preset, self.number)
        self.earlier.append(json.dumps(state))
        kind(self)

    def _toggle_file(self, name, text):
        if self.files.pop(name, None) is None:
            self.files[name] = text

    def _toggle_choice(self, name, one, other):
        self.choices[name] = other if self.choices[name] == one else one

    def edit_the_source(self):
        self.number = self.count

    def edit_a_header(self):
        self.files[".second/value.h"] = f"#define VALUE {self.count}00\n"

    def hide_a_header(self):
        self._toggle_file(self.chance.choice(("first/value.h", "src/value.h")), f"#define VALUE -{self.count}\n")

    def answer_a_probe(self):
        self._toggle_file(self.chance.choice(("first/extra.h", "src/extra.h")), f"#define EXTRA {self.count}\n")

    def hide_a_library_header(self):
        self._toggle_file("first/cstdio", "#include_next <cstdio>\n#undef VALUE\n#define VALUE 77\n")

    def add_or_remove_a_source(self):
        self._toggle_file("src/more.cpp", '#include <cstdio>\nint more = std::puts("more");\n')

    def rename_the_tool(self):
        self._toggle_choice("tool", "one", "two")

    def change_an_options_default(self):
        self._toggle_choice("loud", "OFF", "ON")

    def reorder_the_folders(self):
        self._toggle_choice("folders", "first .second", ".second first")

    def configure_a_header(self):
        self._toggle_choice("configured", "", "configure_file(configured.h.in configured.h)")

    def print_the_path(self):
        self._toggle_choice("place", '""', "__FILE__")

    def edit_what_cmake_reads(self):
        self.files[self.chance.choice(("VERSION", "scripts/answer.h"))] = f"{self.count}0\n"

    def edit_what_a_script_reads(self):
        self.files["scripts/table.txt"] = f"{self.count}0"

    def edit_prose_that_a_script_reads(self):
        self.files["README.md"] = str(self.count)

    def remove_copied_data(self):
        self._toggle_file("data/needed.txt", "2\n")

    def edit_a_copied_header(self):
        self.files["data/other.h"] = f"{self.count}\n"

    def change_the_presets_variable(self):
        self.preset["cacheVariables"]["SET"] = str(self.count)

    def change_the_presets_environment(self):
        self.preset["environment"]["MOOD"] = str(self.chance.randint(1, 4))

    def go_back(self):
        self.files, self.choices, self.preset, self.number = json.loads(self.chance.choice(self.earlier))


CHANGES = [each for name, each in vars(History).items() if name[0] != "_" and name not in ("write_to", "change")]
