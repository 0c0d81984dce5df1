"""What is the user's survives `build` and `clean`, however much it looks like toyforge's."""

import shutil


def listing(folder):
    return {
        path: path.readlink() if path.is_symlink() else path.is_dir() or path.read_bytes() for path in folder.rglob("*")
    }


def test_links_and_copies_in_build(mini, tmp_path):
    mini("build").check()
    build = mini / "build"
    (tree,) = build.glob("trees/*")
    other = tmp_path / "garden/trees/oak"
    shutil.copytree(build / "chapter1", other, symlinks=True)
    links = {
        "notes.txt": other,
        "kept.json": tree.relative_to(build) / "manifest.json",
        "compile_commands.json": other / "compile_commands.json",
        "manifest.json": "../../trees/manifest.json",
        "chapter9": other,
        "chapter1/toyc-ch1.old": (build / "chapter1/toyc-ch1").readlink(),
        "chapter2/toyc-ch2": other / "toyc-ch2",
    }
    for name, target in links.items():
        (build / name).unlink(missing_ok=True)
        (build / name).symlink_to(target)
    shutil.copytree(build / "src/chapter1", build / "src/chapter1-mine")
    (build / "src/chapter1/my empty folder").mkdir()
    (build / "trees/host-notes-20260101").mkdir()
    (build / "trees/host-notes-20260101/notes.txt").write_text("mine")
    before = listing(build / "src/chapter1-mine") | listing(other)

    assert "manifest.json is not toyforge's link" in mini("build", "--chapter", "1").check().stderr
    mini("build", "--chapter", "2").refused(1, "toyc-ch2 is not toyforge's link")
    mini("clean").check()
    assert {name: str((build / name).readlink()) for name in links} == {name: str(to) for name, to in links.items()}
    assert listing(build / "src/chapter1-mine") | listing(other) == before
    assert [path.name for path in build.glob("src/chapter1/*")] == ["my empty folder"]
    assert [path.name for path in build.glob("trees/*/*")] == ["notes.txt"]
    assert not (build / "chapter1/toyc-ch1").is_symlink()


def test_a_file_in_the_place_of_a_link_and_an_edit_to_a_readable_chapter(mini):
    mini("build", "--chapter", "1").check()
    (link := mini / "build/chapter1/toyc-ch1").unlink()
    link.write_text("mine")
    mini("build", "--chapter", "1").refused(1, "is not toyforge's link")
    assert link.read_text() == "mine"
    link.unlink()

    kept = [mini / "build/notes.txt", mini / "build/src/chapter1/lib/Empty.cpp"]
    for path in kept:
        path.write_text("mine")
    mini("build", "--chapter", "1").refused(1, "has been edited", "toy/lib/Empty.cpp")
    assert mini("clean").check().stderr.count("Kept") == 2
    assert sorted(path for path in (mini / "build").rglob("*") if not path.is_dir()) == kept


def test_a_cache_in_a_folder_that_holds_other_things(checkout):
    cache = checkout.use_empty_cache()
    ours = ["downloads/" + "a" * 64, "llvm-builds/0123456789ab/file", "toyforge-ccache/file"]
    theirs = ["downloads/" + "a" * 64 + ".pdf", "llvm-builds/mine/file", "toolchains/.staging/mine/file"]
    for name in ours + theirs:
        (cache / name).parent.mkdir(parents=True, exist_ok=True)
        (cache / name).touch()
    checkout("clean", "--cache").check()
    assert sorted(str(path.relative_to(cache)) for path in cache.rglob("*") if path.is_file()) == theirs
