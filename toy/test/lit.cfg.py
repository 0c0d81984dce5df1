# lit provides `config` and `lit_config`.
import os
from pathlib import Path

import lit.formats

tests = Path(__file__).resolve().parent

if hasattr(config, "tool_folders"):
    config.name = "toy"
    config.suffixes = {path.suffix for path in tests.rglob("*") if path.suffix.lower() in (".toy", ".mlir")}
    config.test_format = lit.formats.ShTest()
    config.test_source_root = str(tests)
    config.environment["PATH"] = os.pathsep.join([*config.tool_folders, config.environment["PATH"]])
    if config.has_all_dialects:
        config.available_features.add("all-dialects")
else:
    # lit was given a test's own path. The build that changed last has the settings, and loads this file again.
    root = next(folder for folder in tests.parents if (folder / "CMakeLists.txt").exists())
    programs = [*root.glob("build*/bin/*"), *root.glob("build/trees/*/bin/*")]
    if not programs:
        lit_config.fatal("nothing is built yet; README.md says how")
    build = max(programs, key=lambda program: program.stat().st_mtime).parents[1]
    lit_config.note(f"using the programs in {build}")
    lit_config.load_config(config, str(build / "test" / "lit.site.cfg.py"))
