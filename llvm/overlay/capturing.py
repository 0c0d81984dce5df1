"""For `toyforge test --update`: records what each FileCheck of a test is given, and lets the test go on if it fails.

The overlay's lit package calls this from its `TestRunner`, and the tests then run this file in front of FileCheck.
Projects choose the Python, which may be old. toyforge/project/testing/captures.py is the other end.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# After `not`, a FileCheck is no command of its own, and is left alone.
_FILECHECK = re.compile(r"""(^%dbg\([^)]*\)|^|[|;&])(\s*["']?(?:[^\s|;&]*/)?FileCheck(?:-\d+)?["']?\s)""")
_TAKES_A_VALUE = re.compile(r"--?(check-prefix(es)?|comment-prefixes|implicit-check-not|input-file|dump-input-\w+|D)")


def capturing(run_script: Callable[..., Any]) -> Callable[..., Any]:
    def run(test: Any, lit_config: Any, is_external: bool, script: list[str], temporary: str) -> Any:
        place = os.environ.get("TOY_LIT_CAPTURES")
        if not place or test.isExpectedToFail():
            return run_script(test, lit_config, is_external, script, temporary)
        folder = Path(place, os.urandom(8).hex())
        folder.mkdir(parents=True)
        front = " ".join(map(shlex.quote, (sys.executable, "-IS", __file__, str(folder))))
        script = [_FILECHECK.sub(lambda found: f"{found[1]} {front} {found[2]}", line) for line in script]
        result = run_script(test, lit_config, is_external, script, temporary)
        record = {"file": test.getSourcePath(), "has_failed": result.code.isFailure, "output": result.output}
        (folder / "test.json").write_text(json.dumps(record), encoding="utf-8")
        return result

    return run


def _record_call(folder: str, filecheck: str, *arguments: str) -> None:
    words, options, files = iter(arguments), shlex.split(os.environ.get("FILECHECK_OPTS", "")), []
    for word in words:
        if _TAKES_A_VALUE.fullmatch(word):
            options.append(word + ("" if word == "-D" else "=") + next(words, ""))
        else:
            (options if word.startswith("-") else files).append(word)
    inputs = [each for each in options if each.lstrip("-").startswith("input-file=")]
    input_file = Path(inputs[-1].partition("=")[2]) if inputs else None
    text = input_file.read_bytes() if input_file else sys.stdin.buffer.read()
    status = subprocess.run([filecheck, *arguments], input=text, capture_output=True).returncode
    record = {
        "file": os.path.realpath(files[0]),
        "options": [each for each in options if each not in inputs],
        "output": text.decode(errors="replace"),
        "has_failed": bool(status),
    }
    number = len(list(Path(folder).iterdir()))
    Path(folder, f"call-{number:04}-{os.getpid()}.json").write_text(json.dumps(record), encoding="utf-8")


if __name__ == "__main__":
    _record_call(*sys.argv[1:])
