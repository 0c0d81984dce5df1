"""Makes an executable or a shared library of a Toy program."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from toyforge.base.errors import ToyforgeError, UsageError, suggest
from toyforge.base.file_locks import temporary_folder
from toyforge.base.files import replacing, write_if_changed
from toyforge.process.command import Finished
from toyforge.project.build import build
from toyforge.project.driver import compiler_argv, input_file, mounts_for
from toyforge.project.environment import open_environment
from toyforge.tutorial import c_header, c_names
from toyforge.tutorial.project import Toy
from toyforge.tutorial.targets import compiler_target

_ELF = b"\x7fELF"
# Before glibc 2.34, threads were in a library of their own.
_THREADS = ("-Wl,--as-needed", "-lpthread")


@dataclass(frozen=True)
class Request:
    file: str
    output: Path
    exports: Sequence[str] = ()
    cpu: str | None = None
    gpu: str | None = None
    more_flags: Sequence[str] = ()

    @property
    def header(self) -> Path:
        return self.output.with_suffix(".h")


def compile_program(toy: Toy, request: Request) -> list[Path]:
    """Return the files that were written. A failure leaves earlier ones as they were."""
    _check(request)
    catalog = toy.catalog
    stage = "ptx" if request.gpu else "obj"
    chapter = min(number for number in catalog.chapters if stage in catalog.stages_in(number))
    exports = [f"-export={each}" for each in request.exports]
    flags = ["-emit=obj", "-opt", *exports, *request.more_flags]
    flags += [*([f"-cpu={request.cpu}"] if request.cpu else []), *(["-cuda"] if request.gpu else [])]

    with open_environment(toy, mounts_for(request.file)) as environment:
        name, folder = input_file(request.file, environment.mounted_root)
        built = build(toy, environment, [compiler_target(chapter)])
        compiler = built.outputs[compiler_target(chapter)]
        c_compiler = (built.tree / "c-compiler.txt").read_text(encoding="utf-8").split("\n")

        def capture(*argv: str | Path) -> Finished:
            return environment.executor.capture(environment.command(*argv, cwd=folder))

        def run(what: str, *argv: str | Path) -> None:
            if environment.executor.attach(environment.command(*argv, cwd=folder)):
                raise ToyforgeError(f"{what} failed, so nothing was written")

        with temporary_folder(built.tree, "compile-") as scratch:
            run("compiling", compiler, *flags, "-o", scratch / "code.o", "--", name)
            if exports:
                ir = capture(*compiler_argv(compiler, ["-emit=mlir", "-opt", *exports], name)).stdout
                c_names.require_free_names(c_header.exported_names(ir), partial(capture, *c_compiler), scratch)
                header = c_header.header_for(ir)
            inputs = ["-shared"] if exports else ["-O1", f"{toy.folder}/runtime/cuda.c", "-ldl"] if request.gpu else []
            run("linking", *c_compiler, scratch / "code.o", *inputs, *_THREADS, "-o", scratch / "linked")
            with replacing(request.output) as draft:
                shutil.copy(scratch / "linked", draft)
    if not exports:
        return [request.output]
    write_if_changed(request.header, header.encode())
    return [request.output, request.header]


def _check(request: Request) -> None:
    if request.file == "-":
        raise UsageError("compile reads a file, and not standard input")
    if request.gpu not in (None, "cuda"):
        raise UsageError(f"there is no --gpu {request.gpu}", suggest(request.gpu or "", ["cuda"]))
    if request.gpu and request.exports:
        raise UsageError("--gpu makes a program, and does not go with --export")
    if request.exports and request.header == request.output:
        raise UsageError(f"{request.output} is the header's name", "End the library's name in .so.")
    starts = {request.output: _ELF} | ({request.header: c_header.FIRST_LINE.encode()} if request.exports else {})
    for path, start in starts.items():
        if path.exists() and not (path.is_file() and path.read_bytes().startswith(start)):
            raise UsageError(f"{path} is not what compile writes, so it is left as it is", "Choose another --output.")
