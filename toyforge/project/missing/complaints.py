"""What the tools say that they have not found."""

import re
from dataclasses import dataclass, field

_CMAKE_ERROR = re.compile(r"(?m)^CMake Error[^:\n]*(?::\d+ \((\w+)\))?:(.*\n(?:  .*\n|\n)*)")
_NOT_FOUND_BY_CMAKE = (
    r"Could NOT find ([\w+-]+)",
    r'package configuration file provided by "([^"]+)"',
    r"Could not find \w+ using the following names: ([\w.+-]+)",
)
_PACKAGES_OF_PKG_CONFIG = re.compile(r"required packages were not found:((?: - \S+)+)")
_OTHER_VERSION = re.compile(r'package "([^"]+)" that is compatible with requested version "(\d+)')
_NOT_FOUND_IN_A_BUILD = (
    r"(?:unable to find library|cannot find) -l(?:lib)?([\w+-]+)",
    r"(?m)([\w+-]+): (?:command )?not found$",
    r"No module named '?(\w+)",
    r"([A-Z0-9]+)(?:_(?:BIN|EXE|EXECUTABLE|PATH|PROGRAM))?-NOTFOUND: (?:command )?not found",
)
_HEADER = re.compile(r"error: '([^']+)' file not found|error: (\S+): No such file or directory")
_FILE_OF_A_STEP = re.compile(
    r"(?m)^ninja: error: .*missing and no known rule.*"
    r"|^(?!FAILED).*(?:[Cc]ould not find include file|No such file or directory|can't open file).*"
)
_SPEAKS_OF_A_LACK = re.compile(
    r"(?i)not (be )?(found|find|locate|exist|contain|installed|available)|n't (find|locate|exist)|cannot find|missing"
    r"|unable to (find|locate)|failed to (find|locate)|not an existing|non-existent|is required|please install"
    r"|submodule|failed to open|NOTFOUND|target was not found"
)


@dataclass(frozen=True)
class Complaints:
    required: list[str]
    """The packages and programs without which CMake has stopped, by the project's names for them."""
    mentioned: list[str]
    """Other words that may name what is missing."""
    headers: list[str]
    sentences: list[str]
    """Each error that speaks of something that is not there."""
    majors: dict[str, str] = field(default_factory=dict)
    """The major version that the project asks for, of each package that CMake has found only in another."""


def of_configuring(log: str) -> Complaints:
    errors = [(command, " ".join(text.split())) for command, text in _CMAKE_ERROR.findall(log + "\n")]
    sentences = [text for _, text in errors if _SPEAKS_OF_A_LACK.search(text)]
    required = [name for text in sentences for pattern in _NOT_FOUND_BY_CMAKE for name in re.findall(pattern, text)]
    listed = (found for text in sentences for found in _PACKAGES_OF_PKG_CONFIG.findall(text))
    required += [name for found in listed for name in re.findall(r" - ([\w.+-]+)", found)]
    # A project may look without REQUIRED, and then stop in its own words, or link a target that it did not get.
    own_words = [text for command, text in errors if command == "message" and text in sentences and not required]
    mentioned = [word for text in own_words for word in re.findall(r"(?<![\w/+-])[\w+-]+(?![\w/+-])", text)]
    mentioned += [name for text in sentences for name in re.findall(r"links to:? (\w+)::", text)]
    mentioned += [name for _, text in errors for name in re.findall(r'Unknown CMake command "([a-zA-Z0-9]+)_', text)]
    if errors:
        mentioned += re.findall(r"No module named '?(\w+)", log)
    headers = [header for text in own_words for header in re.findall(r"[\w/+]+\.h(?:pp)?\b", text)]
    required += [header for header in headers if not header.startswith(("llvm", "mlir"))]
    return Complaints(required, mentioned, headers, sentences, dict(_OTHER_VERSION.findall(" ".join(log.split()))))


def of_building(log: str) -> Complaints:
    """What CMake has said before is left out: it went on without that."""
    start = re.search(r"(?m)^(FAILED: |ninja: error)", log)
    text = log[start.start() :] if start else ""
    headers = [by_clang or by_gcc for by_clang, by_gcc in _HEADER.findall(text)]
    mentioned = [name for pattern in _NOT_FOUND_IN_A_BUILD for name in re.findall(pattern, text)]
    return Complaints([], mentioned, headers, [*headers, *_FILE_OF_A_STEP.findall(text)])
