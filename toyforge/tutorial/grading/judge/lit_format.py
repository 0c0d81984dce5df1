"""What lit calls for each test."""

from pathlib import Path
from typing import Any

from lit import Test, TestRunner, formats  # type: ignore[import-untyped]

from .places import JUDGE, SCRATCH, TESTS, show_at_files
from .script import SUBMITTED_PROGRAMS, Line, UnsafeTestError, parse_script, steps_of
from .shell import Shell
from .vetting import vet

SURVEY = "survey"
"""With this parameter, lit skips each test once it is vetted. Its output is VETTED and the submitted programs in it."""
VETTED = "vetted, and runs:"


class JudgedTest(formats.FileBasedTest):  # type: ignore[misc]
    def execute(self, test: Any, lit_config: Any) -> Any:
        if test.config.unsupported:
            return Test.Result(Test.UNSUPPORTED, "Test is unsupported")
        # lit would resolve the link in these if its configuration named them.
        test.suite.source_root, test.suite.exec_root = str(TESTS), str(SCRATCH)
        show_at_files(JUDGE)
        commands = TestRunner.parseIntegratedTestScript(test)
        if isinstance(commands, Test.Result):
            return commands
        cwd = Path(test.getExecPath()).parent
        try:
            lines = _substituted(test, commands)
            vet(lines, cwd)
        except UnsafeTestError as error:
            return Test.Result(Test.UNRESOLVED, str(error))
        if SURVEY in lit_config.params:
            programs = {step.program for step in steps_of(lines)}.intersection(SUBMITTED_PROGRAMS)
            return Test.Result(Test.UNSUPPORTED, " ".join([VETTED, *programs]))
        Path(TestRunner.getTempPaths(test)[0]).mkdir(parents=True, exist_ok=True)
        shell = Shell(lines, cwd, test.config.environment)
        return Test.Result(Test.PASS if shell.passes() else Test.FAIL, "\n".join(shell.log))


def _substituted(test: Any, commands: list[Any]) -> list[Line]:
    substitutions = TestRunner.getDefaultSubstitutions(test, *TestRunner.getTempPaths(test))
    conditions = dict.fromkeys(test.config.available_features, True)
    limit = test.config.recursiveExpansionLimit
    return parse_script(TestRunner.applySubstitutions(commands, substitutions, conditions, recursion_limit=limit))
