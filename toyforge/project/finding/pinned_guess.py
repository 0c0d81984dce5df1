"""To add a package, `init` pins a release that no build could confirm yet. If it is wrong, this names the next."""

from msgspec.structs import replace

from toyforge.base.errors import BuildError
from toyforge.project.finding.attempts import Attempts
from toyforge.project.finding.choice import last_built_tree, recall, remember
from toyforge.project.finding.evidence import read_evidence
from toyforge.project.model import Project
from toyforge.project.toolchains import site_of


def with_next_pin(project: Project, error: BuildError) -> BuildError:
    """Return `error` itself unless the pin is such a guess."""
    workspace, pin = project.workspace, project.workspace.settings.llvm
    if not (pin and pin.version and error.log) or workspace.settings.toolchain or last_built_tree(workspace.build):
        return error
    evidence = read_evidence(project.source)
    if not (guess := recall(workspace.build, evidence)) or guess.version != pin.version:
        return error
    following, final_error = Attempts(site_of(workspace), project, evidence).after(guess, error)
    if final_error:
        if not following.fits:
            final_error.remedy += f"\nBefore that, remove `llvm:` from {workspace.settings_file}."
        return final_error
    remember(error.log.parent, replace(following, ruled_out=(*guess.ruled_out, guess.version)))
    return BuildError(
        f"LLVM {pin.version} was pinned before the project had built with it, and does not fit",
        f"Make it `version: {following.version}` in {workspace.settings_file}, and run `toyforge toolchain-lock`.",
    )
