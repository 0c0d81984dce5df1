"""What `grade` reads and writes, which needs no engine."""

import csv
import os
import shutil
import stat
import zipfile

import pytest
from support.harness import ROOT, toyforge
from support.submissions import TESTS, write_files, write_toy

from toyforge.base.errors import UsageError
from toyforge.tutorial.grading.gradebook import Gradebook
from toyforge.tutorial.grading.judge.censor import Censor
from toyforge.tutorial.grading.judge.diagnostics import find_mismatches
from toyforge.tutorial.grading.members import SubmissionError
from toyforge.tutorial.grading.results import Grade
from toyforge.tutorial.grading.submissions import Submission, find_submissions, read_change, read_toy

CELLS = {
    "plain": "plain",
    'comma, and "quotes"': 'comma, and "quotes"',
    "übung 三": "übung 三",
    "=1+1": "'=1+1",
    "@SUM(A1)": "'@SUM(A1)",
    "-2": "'-2",
    "007": "'007",
    "'quoted": "''quoted",
    "TRUE": "'TRUE",
    "mar1": "'mar1",
    "two\nlines": "two\\nlines",
    os.fsdecode(b"caf\xe9"): "caf\\udce9",
}


def change_of(path):
    return read_change(Submission(path.name, path), read_toy(ROOT / "toy"))


def test_names_stay_text(tmp_path):
    gradebook, grades = Gradebook(tmp_path / "grades.csv"), []
    for name in CELLS:
        grades.append(Grade(name, "\x1b[2Jcleared", obstacle="does not compile"))
        gradebook.record(["=a.toy"], grades)
    with gradebook.file.open(encoding="utf-8-sig", newline="") as file:
        heading, *rows = csv.reader(file)
    assert heading == ["submission", "score", "out of", "reason", "'=a.toy"]
    assert rows == [[cell, "0", "1", "does not compile", "not run"] for cell in CELLS.values()]
    assert "\\x1b[2Jcleared" in (gradebook.logs / "feedback/007.txt").read_text()


@pytest.mark.parametrize("name", ["grades.csv", "grades-logs/feedback/first.txt"])
def test_a_result_is_replaced_until_the_teacher_edits_it(name, tmp_path):
    for reason in ("one", "another"):
        Gradebook(tmp_path / "grades.csv").record(["a.toy"], [Grade("first", "", obstacle=reason)])
    assert "another" in (tmp_path / name).read_text()
    with (tmp_path / name).open("a") as file:
        file.write("a remark")
    with pytest.raises(UsageError, match="not overwritten"):
        Gradebook(tmp_path / "grades.csv").require_writable(["first"])


def test_only_contents_count_as_a_change(tmp_path):
    toy = write_toy(tmp_path / "saved on Windows/toy")
    for path in toy.rglob("*.h"):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    write_files(toy, {"lib/New.cpp": "int x;", "lib/.Ops.cpp.swp": "", "test/mine.toy": ""})
    (toy / "tools/toy-opt.cpp").unlink()
    change = change_of(toy.parent)
    assert (change.written, change.removed) == ({"lib/New.cpp": b"int x;"}, ["tools/toy-opt.cpp"])


@pytest.mark.parametrize(("path", "starts_at_checkout"), [("b/toy/lib/A.cpp", True), ("b/include/toy/A.h", False)])
def test_a_patch_from_windows_in_a_folder(path, starts_at_checkout, tmp_path):
    (tmp_path / "mine.diff").write_bytes(f"+++ {path}\r\n".encode("utf-8-sig"))
    change = change_of(tmp_path)
    assert (change.patch, change.patch_starts_at_checkout) == (f"+++ {path}\n".encode(), starts_at_checkout)


@pytest.mark.parametrize("link", ["", "toy", "toy/lib", "toy/lib/Dialect/Ops.cpp", "toy/chapters.yaml"])
def test_no_link_leads_to_the_teachers_files(link, tmp_path):
    write_toy(tmp_path / "solution/toy")
    write_toy(tmp_path / "linking/toy")
    shutil.move(tmp_path / "linking" / link, tmp_path / "away")
    (tmp_path / "linking" / link).symlink_to(tmp_path / "solution" / link)
    with pytest.raises(SubmissionError, match="link"):
        change_of(tmp_path / "linking")


def test_what_cannot_be_a_submission_gets_its_reason(tmp_path):
    write_files(tmp_path, {"packed.zip": "", "packed.rar": "", "empty/notes.txt": "", ".hidden": ""})
    write_files(tmp_path, {"two/a.patch": "", "two/b.patch": ""})
    write_files(tmp_path, {"elsewhere/mine.patch": "--- a/README.md\n+++ b/README.md\n"})
    os.mkfifo(write_toy(tmp_path / "pipe") / "lib/Pipe.cpp")
    with (write_toy(tmp_path / "huge") / "huge.h").open("wb") as file:
        file.truncate(10**10)
    (tmp_path / "linked.patch").symlink_to(tmp_path / "two/a.patch")
    reasons = {
        "elsewhere": "changes nothing in toy/",
        "empty": "neither a patch nor a toy/",
        "huge": "over 50 MB",
        "linked.patch": "is a link",
        "packed.rar": "neither a folder nor a .zip",
        "packed": "the zip file cannot be read",
        "pipe": "special file",
        "two": "both a.patch and b.patch",
    }
    submissions = find_submissions(tmp_path, ())
    assert [submission.name for submission in submissions] == list(reasons)
    for submission in submissions:
        with pytest.raises(SubmissionError, match=reasons[submission.name]):
            change_of(submission.path)


def write_zip(path, members):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members:
            archive.writestr(member, content)
    return path


def link(name):
    member = zipfile.ZipInfo(name)
    member.external_attr = (stat.S_IFLNK | 0o777) << 16
    return member


def test_wrapped_and_zipped_work_reads_as_the_clean_form(tmp_path):
    clean = write_files(write_toy(tmp_path / "clean/toy"), {"lib/New.cpp": "int x;"})
    files = read_toy(clean)
    around = "week 1/clone/"
    checkout = [(f"{around}toy/{name}", text) for name, text in files.items()]
    checkout += [(f"{around}llvm/patches/1.patch", ""), (link(f"{around}build/toyc"), "/bin/sh")]
    macos = [(f"__MACOSX/{around}toy/chapters.yaml", ""), (f"{around}toy/._chapters.yaml", "")]
    shutil.copytree(clean, tmp_path / "wrapped/unpacked/clone/toy")
    write_zip(tmp_path / "macos.ZIP", [*macos, *checkout])
    write_zip(tmp_path / "bare.zip", files.items())
    write_zip(tmp_path / "windows.zip", [(f"toy/{name}".replace("/", "\\"), text) for name, text in files.items()])
    write_zip(tmp_path / "uploaded/work.zip", checkout)
    write_zip(tmp_path / "clean.zip", checkout)
    changes = {each.name: change_of(each.path) for each in find_submissions(tmp_path, ())}
    assert list(changes) == ["bare", "clean", "clean.zip", "macos", "uploaded", "windows", "wrapped"]
    for name, change in changes.items():
        assert (change.written, change.removed) == ({"lib/New.cpp": b"int x;"}, []), name
    patch = b"+++ b/toy/lib/A.cpp\n"
    assert change_of(write_zip(tmp_path / "patch.zip", [("work/MINE.PATCH", patch)])).patch == patch


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(
    ("member", "size", "reason"),
    [
        ("toy/../../outside", 1, "leads out of it"),
        ("/tmp/outside", 1, "leads out of it"),
        ("C:\\outside", 1, "leads out of it"),
        (link("toy/lib"), 1, "toy/lib is a link"),
        ("toy/huge.h", 51_000_000, "over 50 MB"),
        ("toy/chapters.yaml", 1, "holds both toy and toy"),
        ("toy/chapters.yaml/inside.h", 1, "holds toy/chapters.yaml twice"),
        ("toy/" + "ü" * 150, 1, "a path of over 200 bytes"),
    ],
)
def test_an_unsafe_zip_gets_its_reason(member, size, reason, tmp_path):
    with pytest.raises(SubmissionError, match=reason):
        change_of(write_zip(tmp_path / "work.zip", [("toy/chapters.yaml", ""), (member, bytes(size))]))
    assert list(tmp_path.iterdir()) == [tmp_path / "work.zip"]


def test_patterns_are_cut_and_every_line_keeps_its_number():
    cut_lines = {
        "// RUN: toy-opt %s | grep a": "// ",
        "// one-NEXT: a": "// ",
        "op // two{LITERAL}: b": "op // ",
        "  # OUTPUT: c": "  # ",
        "op // CHECK-COUNT-2: d": "op // ",
        "op // expected-error {{e}}": "op // ",
    }
    kept = '#map = affine_map<() -> ()>\n%0#1: f64 {label = "a // b: c"} // A remark.\n'
    censor = Censor(["FileCheck", "--check-prefixes", "one,two"])
    assert censor.cut((kept + "\n".join(cut_lines)).encode()).decode() == kept + "\n".join(cut_lines.values())


@pytest.mark.parametrize(
    ("status", "errors", "is_verified"),
    [
        (1, "a b.mlir:3:1: error: unexpected error: is\nwrong\nop\n^\n", True),
        (1, "within split at a b.mlir:2 offset :2:1: error: unexpected error: wrong\n", True),
        (1, "a b.mlir:3:1: error: unexpected warning: wrong\n", False),
        (1, "a b.mlir:3:1: error: unexpected error: other\nop // wrong\n^\n", False),
        (1, "a b.mlir:3:1: error: unexpected error: wrong\n<unknown>:0: error: unexpected note: more\n", False),
        (-11, "a b.mlir:3:1: error: unexpected error: wrong\n", False),
        (0, "", False),
    ],
)
def test_the_judge_verifies_diagnostics(status, errors, is_verified):
    inputs = {"a b.mlir": "\n// expected-error @+1 {{wrong}}\nop\n"}
    assert (find_mismatches(inputs, status, errors) == []) == is_verified


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("in --tests tests", "needs --tests FOLDER and --output"),
        ("none --tests tests --output new.csv", "none is not a folder"),
        ("in/first --tests tests --output new.csv", "is one submission"),
        ("in --tests none --output new.csv", "none is not a folder"),
        ("in --tests same --output new.csv", "holds no .toy or .mlir file"),
        ("same --tests tests --output new.csv", "have the same name"),
        ("in --tests tests --output mine.csv", "mine.csv is not as"),
        ("in --tests tests --output in", "not overwritten"),
        ("in --tests tests --output new.csv --memory 4G", "--memory takes a whole number"),
        ("in --tests tests --output new.csv --test-seconds 0", "at least 1"),
        ("in --tests tests --output new.csv --chapter 12", "no chapter 12"),
    ],
)
def test_a_wrong_call_is_refused_and_writes_nothing(arguments, words, tmp_path):
    write_files(tmp_path / "tests", TESTS)
    write_files(tmp_path, {"in/first/chapters.yaml": "", "mine.csv": "mine", "same/a.patch": "", "same/a.diff": ""})
    toyforge("grade", *arguments.split(), cwd=tmp_path).refused(2, words)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "mine.csv", "same", "tests"]
    assert (tmp_path / "mine.csv").read_text() == "mine"
