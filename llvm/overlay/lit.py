"""The overlay's `lit` and `llvm-lit`. Projects start it with a Python of their own choice, so it brings its package."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "python"))


def site_configs(source: Path, tree: Path) -> dict[str, str]:
    """Map each named test's lit config to the configured file that loads it, so that it runs by its source path."""
    tests = [Path(word).resolve() for word in sys.argv[1:]]
    folders = {folder for test in tests for folder in (test, *test.parents) if source in (folder, *folder.parents)}
    pairs = (
        (folder / config, tree / folder.relative_to(source) / site)
        for folder in folders
        for config in ("lit.cfg.py", "lit.cfg")
        for site in ("lit.site.cfg", "lit.site.cfg.py")
    )
    return {str(config): str(site) for config, site in pairs if site.exists()}


if __name__ == "__main__":
    from lit.main import main

    source, tree = os.environ.get("TOY_LIT_SOURCE"), os.environ.get("TOY_LIT_TREE")
    main({"config_map": site_configs(Path(source), Path(tree))} if source and tree else {})
