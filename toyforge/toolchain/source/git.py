"""From one commit of a git repository to the folders that the build reads."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import ArchiveError, ChecksumError, DownloadError, ToolchainError, UsageError
from toyforge.base.locks import temporary_folder
from toyforge.execution.command import Finished, command
from toyforge.execution.host import Host
from toyforge.toolchain.pins import SourcePins
from toyforge.toolchain.source.unpack import source_version

COMMIT_PATTERN = "[0-9a-f]{40}"

# These would lead git to the repository of whatever started toyforge, such as a hook.
_OTHER_REPOSITORY = re.compile("GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|SHALLOW_FILE)")
# No setting of the user's may change a file as it is checked out.
_AS_COMMITTED = "* -text -eol -filter -ident -working-tree-encoding\n"
_REMEDY = (
    "Check the repository and the commit. git cannot ask for a password here, so use a credential helper or ssh-agent."
)


@dataclass(frozen=True)
class Commit:
    repository: str
    id: str


def check_out(commit: Commit, pins: SourcePins, target: Path) -> None:
    """Make `target` in one step. git checks each object against its hash as it arrives."""
    console.say(f"Fetching {commit.id[:12]} from {commit.repository}")
    with temporary_folder(target.parent, "fetching-") as scratch:
        draft = scratch / "source"
        draft.mkdir()

        def run(*words: str) -> str:
            if (finished := _git(commit.repository, *words, cwd=draft)).status:
                raise DownloadError(f"cannot fetch {commit.id} from {commit.repository}", _REMEDY, finished.stderr)
            return finished.stdout.strip()

        run("init", "--quiet", "--template=", "--object-format=sha1")
        folders = [*(f"/{folder}/" for folder in pins.unpack), *(f"!/{folder}/" for folder in pins.skip)]
        (draft / ".git/info").mkdir()
        (draft / ".git/info/sparse-checkout").write_text("".join(f"{line}\n" for line in folders), encoding="utf-8")
        (draft / ".git/info/attributes").write_text(_AS_COMMITTED, encoding="utf-8")
        # Where the server can filter, the checkout fetches the files of those folders alone.
        run("fetch", "--quiet", "--depth=1", "--no-tags", "--filter=blob:none", "origin", commit.id)
        if (kind := run("cat-file", "-t", commit.id)) != "commit":
            raise ChecksumError(f"{commit.id} is a {kind}, not a commit", "`git rev-parse NAME^{commit}` prints one.")
        run("checkout", "--quiet", "--detach", commit.id)
        shutil.rmtree(draft / ".git")
        try:
            source_version(draft)
        except ArchiveError:
            raise ToolchainError(f"{commit.id} is not a commit of llvm-project", "Check the repository.") from None
        # A power cut must not leave the name without the contents.
        os.sync()
        draft.rename(target)


def resolve(repository: str, name: str) -> str:
    """Return the commit that a tag or a branch stands for today."""
    if re.fullmatch(COMMIT_PATTERN, name.lower()):
        return name.lower()
    references = (f"refs/tags/{name}^{{}}", f"refs/tags/{name}", f"refs/heads/{name}", name)
    listed = _git(repository, "ls-remote", "--", "origin", *references, cwd=Path("/"))
    if listed.status:
        raise DownloadError(f"cannot read {repository}", _REMEDY, listed.stderr)
    commits = {reference: commit for commit, reference in map(str.split, listed.stdout.splitlines())}
    if not (found := [commits[reference] for reference in references if reference in commits]):
        raise UsageError(f"{repository} has no tag or branch {name}", "A commit must have all of its 40 digits.")
    return found[0]


def llvm_submodule(root: Path) -> Commit | None:
    """Return the commit of a project's submodule of llvm-project, if it has one. It need not be checked out."""
    if not (root / ".gitmodules").is_file():
        return None
    listed = _git("", "config", "--file", ".gitmodules", "--null", "--list", cwd=root).stdout
    values = {key: value for key, _, value in (entry.partition("\n") for entry in listed.split("\0"))}
    for key, url in values.items():
        if key.endswith(".url") and re.search(r"\bllvm(-project)?(\.git)?/?$", url):
            path = values.get(key.removesuffix("url") + "path", "")
            staged = _git("", "--literal-pathspecs", "ls-files", "--stage", "--", path, cwd=root).stdout
            if link := re.match(f"160000 ({COMMIT_PATTERN}) ", staged):
                return Commit(url, link[1])
    return None


def _git(repository: str, *words: str, cwd: Path) -> Finished:
    """Run git with the user's own proxies and credentials, and with `repository` as `origin`."""
    if not shutil.which("git"):
        raise ToolchainError("pinning a commit needs git, which is not on PATH")
    variables = {name: value for name, value in os.environ.items() if not _OTHER_REPOSITORY.fullmatch(name)}
    settings = {
        "remote.origin.url": repository,
        "core.hooksPath": os.devnull,
        "core.sparseCheckout": "true",
        "core.sparseCheckoutCone": "false",
        "core.symlinks": "true",
        "gc.auto": "0",
        "maintenance.auto": "false",
    }
    # As variables: every user of the machine can read a command line, and the address may hold a token.
    first = int(variables.get("GIT_CONFIG_COUNT") or 0)
    for number, (key, value) in enumerate(settings.items(), first):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    variables["GIT_CONFIG_COUNT"] = str(first + len(settings))
    # git is not in the terminal's foreground, so a question of its own or of ssh's would stop it for ever.
    variables |= {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "force"}
    return Host({"SSH_ASKPASS": "false"} | variables).capture(command("git", *words, cwd=cwd))
