"""Tells a failure for lack of a package, a submodule or a generated header from any other, and names its command.

`complaints` reads what the tools missed, `known` has the packages, `foresight` finds what they would miss next,
`generators` finds the target that makes a header, and `explanation` puts these together.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from toyforge.base.errors import BuildError
from toyforge.project.model import Project
from toyforge.toolchain.environment import BuildEnvironment


@contextmanager
def naming_what_is_missing(project: Project, environment: BuildEnvironment) -> Iterator[None]:
    try:
        yield
    except BuildError as error:
        # A build with nothing to do would notice the time of this import.
        from toyforge.project.missing.explanation import explained

        raise explained(error, project, environment) from None
