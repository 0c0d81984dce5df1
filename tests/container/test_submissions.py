"""How `grade` finds and reads what was handed in."""

import os
import shutil
import stat
import zipfile

import pytest
from support.submissions import write_files

from toyforge.tutorial.grading.members import SubmissionError
from toyforge.tutorial.grading.submissions import Submission, find_submissions, read_change, read_toy

HANDOUT = {
    "chapters.yaml": "chapters:\n",
    "include/toy/Ops.h": "int op();\nint other();\n",
    "lib/Dialect/Ops.cpp": "int op() { return 0; }\n",
    "tools/toy-opt.cpp": "int main() {}\n",
}


def write_toy(folder):
    return write_files(folder, HANDOUT)


def change_of(path):
    return read_change(Submission(path.name, path), {name: text.encode() for name, text in HANDOUT.items()})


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
    (tmp_path / "powershell.patch").write_bytes("+++ b/toy/lib/A.cpp\r\n".encode("utf-16"))
    (tmp_path / "linked.patch").symlink_to(tmp_path / "two/a.patch")
    reasons = {
        "elsewhere": "changes nothing in toy/",
        "empty": "neither a patch nor a toy/",
        "huge": "over 50 MB",
        "linked.patch": "is a link",
        "packed.rar": "neither a folder nor a .zip",
        "packed": "the zip file cannot be read",
        "pipe": "special file",
        "powershell": "is UTF-16",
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
