"""What each FileCheck of a run was given. llvm/overlay/capturing.py is the other end, inside lit."""

import json
from dataclasses import dataclass
from pathlib import Path

FOLDER_NAME = "captures"


@dataclass(frozen=True)
class CheckCall:
    file: Path
    """The one with the directives."""
    options: list[str]
    output: str
    has_failed: bool


@dataclass(frozen=True)
class CapturedTest:
    file: Path
    has_failed: bool
    """Whether a command other than FileCheck has."""
    output: str
    """Lit's log of its commands."""
    calls: list[CheckCall]


def read_captures(scratch: Path) -> list[CapturedTest]:
    tests = []
    for record in scratch.glob(f"{FOLDER_NAME}/*/test.json"):
        calls = [json.loads(path.read_bytes()) for path in sorted(record.parent.glob("call-*.json"))]
        test = json.loads(record.read_bytes())
        own = [CheckCall(Path(each["file"]), each["options"], each["output"], each["has_failed"]) for each in calls]
        tests.append(CapturedTest(Path(test["file"]).resolve(), test["has_failed"], test["output"], own))
    return sorted(tests, key=lambda test: test.file)
