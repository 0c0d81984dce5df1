from support.harness import run


def test_the_wheel_works_in_an_empty_folder_and_writes_only_there(installed_toyforge, tmp_path):
    def snapshot():
        return {path: path.lstat().st_mtime_ns for path in installed_toyforge.parent.parent.rglob("*")}

    def toyforge(*arguments, **options):
        return run(installed_toyforge, *arguments, cwd=tmp_path, **options)

    before = snapshot()
    (tmp_path / "mine.mlir").write_text("func.func private @unused()")
    assert "\n-  func.func" in toyforge("explore", "mine.mlir", "--pipeline", "symbol-dce").check().stdout
    (tmp_path / "mine.mlir").unlink()
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "mine.toy").write_text("def main() { print([1, 2]); }")
    assert "0 failed" in toyforge("test-examples", "--chapter", "2").check().stdout
    assert "toy.print" in toyforge("run", "mine.toy", "--chapter", "2").check().stdout
    toyforge("explore", "mine.toy", "--chapter", "2", "--output", "page.html").check()
    toyforge("new", "calc").check()
    toyforge("test-examples", "--update").refused(2, "cannot be updated")
    assert "toy.sub" in toyforge("exercise", "subtraction").check().stdout
    toyforge("exercise", "subtraction", "--check").refused(2, "work in a clone")
    assert "compdef" in toyforge("--print-completion-script", "zsh").check().stdout
    toyforge("test").refused(2, "neither an MLIR project nor toyforge")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["build", "calc", "mine.toy", "page.html"]
    assert (tmp_path / "calc/include/calc/Dialect/Ops.td").exists()
    assert snapshot() == before
