"""Builds one submission in a sandbox that holds neither the tests nor the cache."""

import os
import re
from pathlib import Path

from toyforge.container.sandbox import Ended, Limits, Sandbox, Sandboxes, as_nobody
from toyforge.process.command import Command, command
from toyforge.tutorial.grading.folders import write_folder
from toyforge.tutorial.grading.handout import CHECKOUT, TREE, Handout
from toyforge.tutorial.grading.members import SubmissionError
from toyforge.tutorial.grading.submissions import Change

_HANDOUT = Path("/handout")
_CHANGE = Path("/change")
_MOST_PROGRAM_BYTES = 1_000_000_000
_BYTES_OF_A_BUILD_TREE = 1_000_000_000
_BYTES_PER_JOB = 800_000_000
# The programs reach their libraries through these links beside their folder.
_LIBRARY_LINKS = ("toolchain", "compiler")
_FIRST_ERROR = re.compile(r"(?m)^(?:.*\berror: .*|CMake Error.*)")
_PATH_TO_TOY = re.compile(rf"(?:{CHECKOUT}/|(?:\.\./){{1,9}})(?=toy/)")


def build_submission(
    sandboxes: Sandboxes, limits: Limits, handout: Handout, change: Change, jobs: int, scratch: Path
) -> tuple[Path, str]:
    """Return a new folder in `scratch` with the programs in its bin/, and what the build printed."""
    inputs = {_HANDOUT: handout.folder, _CHANGE: _write_change(change, scratch / "change")}
    # A submission must not run out of memory because the machine has many cores.
    jobs = max(1, min(jobs, (limits.memory_bytes - _BYTES_OF_A_BUILD_TREE) // _BYTES_PER_JOB))
    with sandboxes.open(limits, inputs, {CHECKOUT: 0o1777}) as sandbox:
        copy = command("sh", "-c", 'cp -a "$0"/* "$1"', _HANDOUT, CHECKOUT)
        _require(sandbox.run(as_nobody(copy)), "the handout cannot be copied")
        _require(sandbox.run(as_nobody(_applying(change))), "does not apply to the handout")
        output = _require(sandbox.run(as_nobody(handout.ninja(jobs))), "does not compile")
        return _fetch_programs(sandbox, handout, scratch / "programs"), output


def _write_change(change: Change, folder: Path) -> Path:
    if change.patch is not None:
        return write_folder(folder, {"patch": change.patch})
    removed = b"".join(os.fsencode(f"toy/{name}\0") for name in change.removed)
    return write_folder(folder, {"removed": removed} | {f"toy/{name}": text for name, text in change.written.items()})


def _applying(change: Change) -> Command:
    """Return the command that changes the copy of the handout. What it writes is newer than all that was built."""
    if change.patch is None:
        script = 'xargs -0 rm -f < "$0/removed" && if [ -d "$0/toy" ]; then cp -R "$0/toy" .; fi'
        return command("sh", "-c", script, _CHANGE, cwd=CHECKOUT)
    folder = [] if change.patch_starts_at_checkout else ["--directory=toy"]
    only_sources = ["--exclude=toy/test/*", "--include=toy/*"]
    return command("git", "apply", "--whitespace=nowarn", *folder, *only_sources, _CHANGE / "patch", cwd=CHECKOUT)


def _fetch_programs(sandbox: Sandbox, handout: Handout, folder: Path) -> Path:
    """Only bytes leave the sandbox: no name, link or mode of the submission's choosing."""
    write_folder(folder, {f"bin/{name}": b"" for name in handout.programs})
    for link in _LIBRARY_LINKS:
        (folder / link).symlink_to((handout.tree / link).readlink())
    for name, target in handout.programs.items():
        with (folder / "bin" / name).open("wb") as file:
            ended = sandbox.save_output(as_nobody(command("cat", TREE / "bin" / target)), file, _MOST_PROGRAM_BYTES)
        _require(ended, f"the build made no {name}")
    return folder


def _require(ended: Ended, failure: str) -> str:
    """Return a step's output, or raise with the limit that it broke or its first error."""
    output = _PATH_TO_TOY.sub("", ended.output)
    if ended.has_succeeded:
        return output
    if ended.breach:
        raise SubmissionError(f"the build was stopped: {ended.breach}", details=output)
    error = _FIRST_ERROR.search(output)
    raise SubmissionError(f"{failure}: {error[0]}" if error else failure, details=output)
