"""Reads ctest's results: from its JUnit report where toyforge starts it, and from its logs where a script does."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from toyforge.base.files import write_if_changed
from toyforge.project.testing.junit import as_xml_text
from toyforge.project.testing.results import Case, Outcome

TEST_FILE = "CTestTestfile.cmake"

_ORDERS_VARIABLE = "TOY_CTEST_ORDERS"
_LOGS = "Testing/Temporary"
_COSTS, _LOG = "CTestCostData.txt", "LastTest.log"
# ctest has made the folder for its logs, where it was started, before it reads the tests.
_HOOK = f"""
if(DEFINED ENV{{{_ORDERS_VARIABLE}}})
  set(toyforge_logs @LOGS@)
  if(EXISTS "${{toyforge_logs}}")
    include("$ENV{{{_ORDERS_VARIABLE}}}")
  endif()
endif()
"""
# A script may start ctest several times, and each run would replace the logs of the last.
_KEEP_EARLIER_LOGS = f"""\
if(EXISTS "${{toyforge_logs}}/{_COSTS}")
  string(RANDOM LENGTH 16 toyforge_run)
  set(toyforge_run "${{toyforge_place}}/ctest-${{toyforge_run}}")
  file(MAKE_DIRECTORY "${{toyforge_run}}")
  foreach(toyforge_name {_COSTS} {_LOG})
    if(EXISTS "${{toyforge_logs}}/${{toyforge_name}}")
      file(RENAME "${{toyforge_logs}}/${{toyforge_name}}" "${{toyforge_run}}/${{toyforge_name}}")
    endif()
  endforeach()
endif()"""
_LOGGED_TEST = re.compile(
    r"(?ms)^\d+/\d+ Test: (?P<name>[^\n]*)\n.*?^Output:\n-+\n"
    r"(?P<output>.*?)<end of output>\nTest time = +(?P<time>[\d.]+)"
)


def quoted(text: str | Path) -> str:
    """Return the text as one argument in CMake's language."""
    return '"' + re.sub(r'[\\"$]', r"\\\g<0>", str(text)) + '"'


def cases_in_report(report: Path) -> Iterator[Case]:
    """ctest's report calls a test skipped also where its program or a fixture is missing, and ctest itself fails."""
    for element in ElementTree.fromstring(as_xml_text(_text_of(report))).iter("testcase"):
        status = element.get("status", "")
        reason = next((each.get("message", "") for each in element if each.tag in ("failure", "skipped")), "")
        if status == "run":
            outcome = Outcome.PASSED
        else:
            outcome = Outcome.SKIPPED if status == "disabled" or reason.startswith("SKIP_") else Outcome.FAILED
        output, seconds = element.findtext("system-out", ""), float(element.get("time", 0))
        yield Case("ctest", element.get("name", ""), outcome, reason or status, output, seconds)


def start_recording(folders: Iterable[Path], place: Path, orders: Sequence[str]) -> dict[str, str]:
    """Return the variables under which any ctest in one of these build folders obeys `orders`, and keeps its logs.

    The orders are lines of CMake. They reach ctest through its own test files, so it does not matter how it is started.
    """
    for folder in folders:
        (folder / _LOGS / _COSTS).unlink(missing_ok=True)
        tests, hook = (folder / TEST_FILE).read_bytes(), _HOOK.replace("@LOGS@", quoted(folder / _LOGS)).encode()
        write_if_changed(folder / TEST_FILE, tests.removesuffix(hook) + hook)
    lines = [f"set(toyforge_place {quoted(place)})", _KEEP_EARLIER_LOGS, *orders, ""]
    write_if_changed(place / "ctest.cmake", "\n".join(lines).encode())
    return {_ORDERS_VARIABLE: str(place / "ctest.cmake")}


def recorded_cases(folders: Iterable[Path], place: Path) -> list[Case] | None:
    """Return the tests of each ctest that has ended since `start_recording`, or None if none has."""
    runs = [*place.glob("ctest-*"), *(folder / _LOGS for folder in folders)]
    runs = [run for run in runs if (run / _COSTS).exists()]
    return [case for run in runs for case in _cases_in_logs(run)] if runs else None


def _cases_in_logs(folder: Path) -> Iterator[Case]:
    """The log calls even a missing program passed. The file of costs has each test's passes, and then the failures."""
    costs, _, failures = f"\n{_text_of(folder / _COSTS)}".partition("\n---\n")
    logged = {found["name"]: found for found in _LOGGED_TEST.finditer(_text_of(folder / _LOG))}
    failed = set(failures.split("\n"))
    for name, passes in re.findall(r"(?m)^(.+) (\d+) \S+$", costs):
        output, seconds = (logged[name]["output"], float(logged[name]["time"])) if name in logged else ("", 0)
        if name in failed:
            yield Case("ctest", name, Outcome.FAILED, "failed", output, seconds)
        elif int(passes):
            yield Case("ctest", name, Outcome.PASSED, seconds=seconds)
        elif name in logged:
            yield Case("ctest", name, Outcome.SKIPPED, "not run", output, seconds)


def _text_of(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""
