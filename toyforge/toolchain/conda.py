"""Solving and installing conda packages.

A child process does the work. Rattler's threads outlive a call that fails or is interrupted: they go on writing, and
abort the process if they call into Python while it shuts down. Only the end of their process stops them.
"""

import os
import re
import sys
import time
from pathlib import Path

import msgspec

from toyforge.base import console, errors
from toyforge.base.errors import ToolchainError
from toyforge.base.file_locks import locked
from toyforge.base.files import write_if_changed
from toyforge.base.machine import HOST
from toyforge.process.command import command
from toyforge.process.host import Host
from toyforge.toolchain import conda_jobs as jobs
from toyforge.toolchain.lockfile import Lock, names_in
from toyforge.toolchain.model import has_clang_before_20
from toyforge.toolchain.pins import CondaPins

# A checkout is not on a new interpreter's path, so the child takes ours.
_WORKER = "import sys; sys.path[:] = sys.argv[3:]; from toyforge.toolchain.conda_worker import main; main()"
_STARTED = time.time()


def solve(pins: CondaPins, wanted: jobs.Wanted, mirror: str | None, cache: Path) -> Lock:
    """Return the newest packages that are `wanted`. One run reads each index once."""
    indexes = cache / "toyforge-repodata"
    with locked(indexes, "reading the index"):
        return _run(jobs.Solve(pins, wanted, mirror, _STARTED), "Reading the index", indexes, indexes)


def install(lock: Lock, folder: Path, scratch: Path, mirror: str | None, left_out: tuple[str, ...] = ()) -> None:
    """Install into `folder`, keeping downloads in `scratch`. The result is the same at any path, and can be moved."""
    with locked(scratch, "downloading these packages"):
        _run(jobs.Install(lock, mirror, names_in(left_out)), "Installing packages", folder, scratch)
    if (folder / "lib/cmake/mlir").is_dir() and not any(folder.glob("lib/libMLIR.so.*")):
        _drop_users_of_shared_mlir(folder)
    if has_clang_before_20(folder):
        _configure_clang(folder)


def _run(job: jobs.Job, title: str, folder: Path, scratch: Path) -> Lock:
    """Run the worker to its end, and return the lock that it solved or installed."""
    variables = {jobs.JOB_VARIABLE: msgspec.json.encode(job).decode()}
    worker = command(sys.executable, "-c", _WORKER, folder.absolute(), scratch.absolute(), *sys.path, env=variables)
    outcomes: list[jobs.Done | jobs.Failed] = []
    with console.progress(title) as meter:

        def on_line(line: str) -> None:
            try:
                event = msgspec.json.decode(line, type=jobs.Event)
            except msgspec.DecodeError:
                console.say(line)
                return
            if isinstance(event, jobs.Progress):
                meter.update(event.done, event.total, event.note)
            else:
                outcomes.append(event)

        status = Host(os.environ).stream(worker, on_line)
    match outcomes:
        case [jobs.Done(lock)]:
            return lock
        case [jobs.Failed(kind, cause, remedy, details)]:
            raise getattr(errors, kind)(cause, remedy, details)
    raise ToolchainError(
        f"the process that handles conda packages ended early, with status {status}",
        "If it was killed, as the kernel does when it runs out of memory, run this again; downloads are kept.",
    )


def _configure_clang(folder: Path) -> None:
    """An older clang comes with no configuration file, or with one that holds the prefix and so cannot be moved."""
    options = [f"--sysroot=<CFGDIR>/../{HOST.conda_triple}/sysroot", "-isystem <CFGDIR>/../include"]
    options += [f"-Wl,{option},<CFGDIR>/../lib" for option in ("-L", "-rpath", "-rpath-link")]
    for driver in ("clang", "clang++", "clang-cpp"):
        write_if_changed(folder / f"bin/{HOST.conda_triple}-{driver}.cfg", "\n".join([*options, ""]).encode())


def _drop_users_of_shared_mlir(folder: Path) -> None:
    """Without it, some programs cannot start, CMake refuses the package for its missing files, and no JIT links."""
    for program in folder.glob("bin/mlir-*"):
        if b"libMLIR.so" in program.read_bytes():
            program.unlink()
    edits = {
        "MLIRTargets-release.cmake": (rb"(?m)^list\(APPEND _cmake_import_check_files.*(/bin/mlir-|\.so\.).*$", b""),
        "MLIRTargets.cmake": (
            rb'(\(MLIRExecutionEngine PROPERTIES\s+INTERFACE_LINK_LIBRARIES "LLVM;)MLIR"',
            rb'\1MLIRExecutionEngineUtils;MLIRTargetLLVMIRExport"',
        ),
    }
    for name, (pattern, replacement) in edits.items():
        path = folder / "lib/cmake/mlir" / name
        write_if_changed(path, re.sub(pattern, replacement, path.read_bytes()))
