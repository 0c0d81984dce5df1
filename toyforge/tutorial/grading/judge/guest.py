"""Runs what a submission made: as another user, among censored copies, and with nothing left running afterwards."""

import io
import os
import shutil
import signal
import subprocess
import tarfile
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from .censor import Censor
from .places import FILES, JUDGE, PROGRAMS, SCRATCH, STAGE, show_at_files
from .script import SUBMITTED_PROGRAMS, Step

Ended = subprocess.CompletedProcess[bytes]

_GUEST, _SWEEPER = 20000, 20001
_AS_GUEST: Mapping[str, Any] = {"user": _GUEST, "group": _GUEST, "extra_groups": []}
# When memory runs out, the kernel should end the guest and not lit.
_FIRST_TO_GO = ("/usr/bin/choom", "-n", "1000", "--")
_PACK_AND_REMOVE = 'chmod -Rf u+rwX "$0"; tar -C "$0" --hard-dereference -c .; packed=$?; rm -rf "$0"/*; exit $packed'


class Guest:
    def __init__(self, censor: Censor, environment: Mapping[str, str]) -> None:
        self.censor = censor
        self._environment = {**environment, **dict.fromkeys(("TMPDIR", "TMP", "TEMP", "TEMPDIR"), "/tmp")}
        self._made: dict[Path, bytes] = {}

    def run(self, step: Step, cwd: Path, stdin: bytes, is_merged: bool) -> Ended:
        named, output = [path for path in step.paths(cwd) if path.is_relative_to(FILES)], step.output(cwd)
        own = {path for path in self._made if self._is_own(path)}
        shown = {path: self.shown_of(path) for path in (*named, *own) if path.is_file()}
        folders = [cwd, SCRATCH, *(each for path in named for each in (path, *path.parents) if each.is_dir())]
        program, *arguments = step.words(cwd)
        argv = [*_FIRST_TO_GO, str(PROGRAMS / "bin" / program) if program in SUBMITTED_PROGRAMS else program]
        with _showing(shown, folders):
            ended = _run_alone([*argv, *arguments], cwd, {**self._environment, **step.variables}, stdin, is_merged)
            left = _take_scratch_files()
        # A file that the judge wrote may hold patterns, so it stays unless the command names it as its output.
        for path in own | ({output} if output and output.is_relative_to(SCRATCH) else set()):
            if path.is_file():
                path.unlink()
        for path, content in left.items():
            if not path.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
                self.claim(path)
        return ended

    def claim(self, path: Path) -> None:
        """Note that all of this file is the guest's own work, which it may see whole and replace."""
        self._made[path] = path.read_bytes()

    def shown_of(self, path: Path) -> bytes:
        return path.read_bytes() if self._is_own(path) else self.censor.cut(path.read_bytes())

    def _is_own(self, path: Path) -> bool:
        return path in self._made and path.is_file() and path.read_bytes() == self._made[path]


@contextmanager
def _showing(files: Mapping[Path, bytes], folders: Sequence[Path]) -> Iterator[None]:
    """Put a new folder with these in the place of the judge's."""
    view = Path(tempfile.mkdtemp(dir=STAGE))
    show_at_files(view)
    try:
        for folder in (*folders, *(path.parent for path in files)):
            if folder.is_relative_to(FILES):
                folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            path.write_bytes(content)
        for path in view.rglob("*"):
            path.chmod(0o777 if path.is_relative_to(view / SCRATCH.name) else 0o755)
        view.chmod(0o755)
        yield
    finally:
        show_at_files(JUDGE)
        shutil.rmtree(view, ignore_errors=True)


def _run_alone(argv: Sequence[str], cwd: Path, variables: Mapping[str, str], stdin: bytes, is_merged: bool) -> Ended:
    """The streams are files, since a child that is left behind would hold a pipe open."""
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as errors:
        given.write(stdin)
        given.seek(0)
        for file in (given, out, errors):
            # So that /dev/stdin and /dev/stdout can be opened.
            os.fchmod(file.fileno(), 0o666)
        streams: Mapping[str, Any] = {"stdin": given, "stdout": out, "stderr": out if is_merged else errors}
        status = subprocess.call(argv, cwd=cwd, env=variables, **streams, **_AS_GUEST)
        _end_the_guests_processes()
        out.seek(0)
        errors.seek(0)
        return Ended(argv, status, out.read(), errors.read())


def _end_the_guests_processes() -> None:
    """One that lived on could read the judge's command lines in /proc."""
    if not (sweeper := os.fork()):
        status = 1
        try:
            # With these ids it may signal the guest's processes, and they may neither signal nor trace it.
            os.setresuid(_SWEEPER, _GUEST, _SWEEPER)
            with suppress(ProcessLookupError):
                os.kill(-1, signal.SIGKILL)
            status = 0
        finally:
            os._exit(status)
    if os.waitpid(sweeper, 0)[1]:
        raise ChildProcessError("the submitted program's processes could not be ended")


def _take_scratch_files() -> dict[Path, bytes]:
    """The guest packs them, so that no link of its making is ever followed with the judge's rights."""
    packing = ["sh", "-c", _PACK_AND_REMOVE, str(SCRATCH)]
    packed = subprocess.run(packing, capture_output=True, check=True, **_AS_GUEST).stdout
    with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
        files = ((member.name, archive.extractfile(member)) for member in archive if member.isreg())
        return {SCRATCH / name: file.read() for name, file in files if file}
