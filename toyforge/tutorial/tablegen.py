"""Shows what mlir-tblgen makes of one operation's record."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from toyforge.base.errors import BuildError, UsageError, suggest
from toyforge.project.toolchains import host_environment
from toyforge.tutorial.generator.trees import Generator
from toyforge.tutorial.project import Toy

KINDS = ("decls", "defs", "doc")

_OPS = "include/toy/Dialect/Ops.td"


def generated_for(toy: Toy, op: str, kind: str) -> str:
    chapter = toy.last_chapter
    if kind not in KINDS:
        raise UsageError(f"there is no --show {kind}", suggest(kind, KINDS))
    records = {
        name: file for name, file in Generator(toy.folder).chapters[chapter].files.items() if name.endswith(".td")
    }
    if _OPS not in records:
        raise UsageError(f"chapter {chapter} has no operations", "They come in chapter 2.")
    environment = host_environment(toy)
    prefix = environment.toolchain.prefix
    with TemporaryDirectory() as scratch:
        for name, file in records.items():
            path = Path(scratch, "toy", name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(file.for_compiling(), encoding="utf-8", errors="surrogateescape")

        def generate(*flags: str) -> str:
            argv = (f"{prefix}/bin/mlir-tblgen", *flags, "-Itoy/include", f"-I{prefix}/include", f"toy/{_OPS}")
            finished = environment.executor.capture(environment.command(*argv, cwd=Path(scratch)), timeout=60)
            if finished.status:
                raise BuildError(f"mlir-tblgen failed:\n{finished.stderr}")
            return finished.stdout

        mnemonic = op.removeprefix("toy.")
        known = re.findall(r'StringLiteral\("toy\.([^"]+)"\)', generate("-gen-op-decls"))
        if mnemonic not in known:
            raise UsageError(f"chapter {chapter} has no operation {op}", suggest(mnemonic, known))
        return generate(f"-gen-op-{kind}", f"-op-include-regex=^{re.escape(f'toy.{mnemonic}')}$")
