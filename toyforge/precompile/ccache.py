"""Sends a compile through ccache, and takes a hit only if the compiler would make the same object now.

On a miss, ccache starts llvm/overlay/compile.sh in place of the compiler. That script has this process compile, and
prints its receipt, which ccache keeps with the object.
"""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from toyforge.base import documents
from toyforge.base.machine import HOST
from toyforge.precompile import depfile, lookups
from toyforge.precompile.compiler import FOLDER_OPTIONS, Compile, Outcome, read_bytes, words
from toyforge.precompile.origins import Origin, Origins
from toyforge.precompile.records import LOCATION_FILE, Build
from toyforge.process.command import shell_status

if TYPE_CHECKING:
    from toyforge.precompile.launcher import Compiled

_RECEIPT_VERSION = 1


class _Receipt(msgspec.Struct):
    run: str
    """A random name. A receipt with that of this run is from this very compile, and so is no hit."""
    stdout: bytes
    stderr: bytes
    probed: list[str] = []
    found: list[str] | None = None
    """The files that the compile's lookups could find. None if they are not known, so that no hit counts."""


def compile_through_ccache(build: Build, call: Compile) -> Outcome:
    ccache = build.asks_ccache and shutil.which("ccache")
    if ccache and call.listing and call.is_understood:
        origins, this_run = Origins(build), os.urandom(8).hex()
        asked = _portable(call, origins) if build.shares else call
        argv = [ccache, call.compiler, *words(asked.options), *words(asked.outputs), asked.source]
        variables = {name: value for name, value in os.environ.items() if name != "CCACHE_DISABLE"} | {
            "TOY_COMPILE_WAITS": "1",
            "CCACHE_DEPEND": "1",
            "CCACHE_BASEDIR": "",
            "CCACHE_COMPILERCHECK": f"string:{_key(build, asked, origins)}",
        }
        for attempt in ({}, {"CCACHE_RECACHE": "1"}):
            status, answer = _ask(argv, variables | attempt, lambda: _compile_for_ccache(build, call, this_run))
            try:
                receipt = msgspec.json.decode(answer, type=_Receipt)
            except msgspec.DecodeError:
                break
            files = [] if status else list(map(origins.in_this_clone, depfile.read(call.listing)))
            if receipt.run == this_run or receipt.found == _found(call, origins, files, receipt.probed):
                if files:
                    depfile.replace_files(call.listing, files)
                said = (_with_folders(text, origins) for text in (receipt.stdout, receipt.stderr))
                return Outcome(status, *said)
    return _compile(build, call).outcome


def _ask(argv: list[str], variables: dict[str, str], on_miss: Callable[[], tuple[int, _Receipt]]) -> tuple[int, bytes]:
    """Return ccache's status and output. What it starts in place of the compiler talks to us through its input."""
    ours, theirs = socket.socketpair()
    with ours, ours.makefile("rb") as heard:
        with theirs:
            end = theirs.fileno()
            ccache = subprocess.Popen(argv, stdin=end, stdout=end, stderr=subprocess.DEVNULL, env=variables)
        while (line := heard.readline()) == b"\n":
            status, receipt = on_miss()
            ours.sendall(b"%d\n%s\n" % (status, msgspec.json.encode(receipt)))
        answer = line + heard.read()
    return shell_status(ccache.wait()), answer


def _compile_for_ccache(build: Build, call: Compile, this_run: str) -> tuple[int, _Receipt]:
    """Run the compile as ninja gave it, whatever ccache has made of its options."""
    assert call.listing, "only such a compile is sent through ccache"
    origins, started = Origins(build), time.time_ns()
    compiled = _compile(build, call)
    outcome = compiled.outcome
    receipt = _Receipt(this_run, _without_folders(outcome.stdout, origins), _without_folders(outcome.stderr, origins))
    if not outcome.status:
        files = list(map(origins.in_this_clone, depfile.read(call.listing)))
        if build.shares and not compiled.suits_any_clone:
            # ccache hashes each listed file, and this one differs in every clone.
            files.append(os.path.join(build.tree, LOCATION_FILE))
        receipt.probed = list(compiled.names)
        _note_lookups(receipt, call, origins, files, started)
        depfile.replace_files(call.listing, map(origins.portable, files) if build.shares else files)
    return outcome.status, receipt


def _compile(build: Build, call: Compile) -> "Compiled":
    # A hit is spared the time of this import.
    from toyforge.precompile.launcher import Launcher

    return Launcher(build, call).compile()


def _portable(call: Compile, origins: Origins) -> Compile:
    options = ((name, origins.portable(value) if name in FOLDER_OPTIONS else value) for name, value in call.options)
    return replace(call, options=tuple(options), source=origins.portable(call.source))


def _key(build: Build, asked: Compile, origins: Origins) -> str:
    """Return what ccache takes for the compiler. The overlay's script will not do: its time differs on each machine."""
    program, settings = asked.compiler, b""
    if os.path.dirname(program) == os.path.join(build.overlay, "bin"):
        program, settings = os.path.join(build.overlay, "compiler"), read_bytes(f"{build.overlay}/clang.cfg")
    program = os.path.realpath(shutil.which(program) or program)
    status = os.stat(program)
    is_fixed = origins.of(program) == Origin.TOOLCHAIN
    compiler = [build.toolchain_identity, os.path.basename(program), is_fixed or [status.st_size, status.st_mtime_ns]]
    spelled = map(os.fsencode, (*words(asked.options), asked.source))
    return documents.fingerprint([_RECEIPT_VERSION, compiler, settings, *spelled])


def _note_lookups(receipt: _Receipt, call: Compile, origins: Origins, files: Sequence[str], started: int) -> None:
    options = os.fsencode("\n".join(words(call.options)))
    probed = {*receipt.probed, *lookups.probed_names(options)}
    is_traceable = not lookups.has_untraceable_lookups(options)
    for file in files:
        probed |= lookups.probed_names(text := read_bytes(file))
        is_traceable &= not (origins.of(file) == Origin.OWN and lookups.has_untraceable_lookups(text))
    receipt.probed = sorted(probed)
    found = _found(call, origins, files, probed)
    # The compiler may have missed a file that came while it ran.
    if is_traceable and all(os.lstat(file).st_ctime_ns < started for file in found):
        receipt.found = found


def _found(call: Compile, origins: Origins, files: Sequence[str], probed: Iterable[str]) -> list[str]:
    """Return the files that an include or a probe could lead to. While these are the same, so is where it leads."""
    folders = [folder for folder in call.folders if origins.of_folder(folder) != Origin.TOOLCHAIN]
    changeable = [file for file in files if origins.of(file) != Origin.TOOLCHAIN]
    names = {*probed, *(name for file in changeable for name in lookups.possible_names(file))}
    # The system's folders are searched last, so nothing there hides one of the toolchain's headers.
    found = lookups.existing(HOST.system_include_folders, names)
    fixed = (os.path.normpath(file) for file in set(files).difference(changeable))
    names.update(name for file in fixed for name in lookups.possible_names(file))
    # A name in quotes is also looked for beside the file that includes it, and that of -include in the build tree.
    folders += [os.path.dirname(file) or os.curdir for file in changeable] + [os.curdir] * call.has_prelude
    found += lookups.existing(folders, names)
    return sorted(set(map(origins.portable, found)))


def _without_folders(text: bytes, origins: Origins) -> bytes:
    for number, folder in enumerate(origins.from_tree):
        text = text.replace(os.fsencode(f"{folder}/"), b"\0%d\0" % number)
    return text


def _with_folders(text: bytes, origins: Origins) -> bytes:
    for number, folder in enumerate(origins.from_tree):
        text = text.replace(b"\0%d\0" % number, os.fsencode(f"{folder}/"))
    return text
