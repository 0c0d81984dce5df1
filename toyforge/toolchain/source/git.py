"""Asks git which commit of llvm-project is meant, and fetches the folders of it that the build reads."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from toyforge.base import addresses, console
from toyforge.base.errors import ArchiveError, ChecksumError, DownloadError, ToolchainError, UsageError
from toyforge.base.file_locks import temporary_folder
from toyforge.process.command import Finished, command
from toyforge.process.host import Host
from toyforge.toolchain.source.plan import COMMIT_PATTERN, Commit, SourceFolders
from toyforge.toolchain.source.unpack import source_version

# These would lead git to the repository of whatever started toyforge, such as a hook.
_OTHER_REPOSITORY = re.compile("GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|SHALLOW_FILE)")
# No setting of the user's may change a file as it is checked out.
_AS_COMMITTED = "* -text -eol -filter -ident -working-tree-encoding\n"
_PROGRESS = re.compile(r"(?:remote: )?[^:]+: +(\d+)% \(")
_REMEDY = (
    "Check the repository and the commit. git cannot ask for a password here, so use a credential helper or ssh-agent."
)


class _GitFailed(DownloadError):
    def __init__(self, commit: Commit, output: str) -> None:
        super().__init__(f"cannot fetch {commit.id} from {commit.repository}", _REMEDY, output)


def check_out(commit: Commit, folders: SourceFolders, target: Path) -> None:
    """Make `target` in one step. git checks each object against its hash as it arrives."""
    console.say(f"Fetching {commit.id[:12]} from {commit.repository}")
    with temporary_folder(target.parent, "fetching-") as scratch:
        draft = scratch / "source"
        _fetch_least(commit, folders, draft)
        shutil.rmtree(draft / ".git")
        try:
            source_version(draft)
        except ArchiveError:
            raise ToolchainError(f"{commit.id} is not a commit of llvm-project", "Check the repository.") from None
        # A power cut must not leave the name without the contents.
        os.sync()
        draft.rename(target)


def _fetch_least(commit: Commit, folders: SourceFolders, draft: Path) -> None:
    """Check the commit out in `draft`, asking for more of the repository only as the server makes it necessary."""
    # Version 0 may refuse the files that a filter put off. From a shallow repository, git then starts itself for ever.
    is_version_2 = _speaks_version_2(commit, draft.with_name("packets"))
    # With a filter, the checkout fetches the files of the build's folders alone.
    filters = ["--filter=blob:none"] if is_version_2 else []
    try:
        _fetch(commit, folders, draft, ("--depth=1", *filters, "origin", commit.id))
        return
    except _GitFailed as failure:
        # With version 2, git serves every object that it has. Version 0, an sshd's default, serves branches and tags.
        if is_version_2 and "not our ref" in failure.details:
            raise
    references = _commits_by_reference(_git(commit.repository, "ls-remote", "origin", cwd=draft).stdout)
    if tip := next((name for name, found in references.items() if found == commit.id), None):
        with suppress(_GitFailed):
            _fetch(commit, folders, draft, ("--depth=1", "origin", tip.removesuffix("^{}")))
            return
    console.say("The server does not send that commit alone, so its whole history is fetched, as by `git clone`")
    wanted = ["+refs/heads/*:refs/remotes/origin/*", "+refs/tags/*:refs/tags/*", *references.keys() & {"HEAD", tip}]
    _fetch(commit, folders, draft, ("--update-shallow", "origin", *wanted))


def _speaks_version_2(commit: Commit, log: Path) -> bool:
    """Say which version of git's protocol the server answers in. Fail if it does not answer."""
    log.touch()
    listing = command("git", "ls-remote", "--heads", "origin", cwd=Path("/"), env={"GIT_TRACE_PACKET": str(log)})
    if (listed := _host(commit.repository).capture(listing)).status:
        raise _GitFailed(commit, listed.stderr)
    return b"< version 2" in log.read_bytes()


def _fetch(commit: Commit, folders: SourceFolders, draft: Path, what: Sequence[str]) -> None:
    """Fetch `what` into a new repository, and check the commit out."""

    def run(title: str, *words: str) -> str:
        output: list[str] = []
        with console.progress(title) as meter:

            def on_line(line: str) -> None:
                if step := _PROGRESS.match(line):
                    meter.update(int(step[1]), 100, line.strip())
                else:
                    output.append(line)

            if _host(commit.repository).stream(command("git", *words, cwd=draft), on_line):
                raise _GitFailed(commit, "\n".join(output))
        return output[-1] if output else ""

    shutil.rmtree(draft, ignore_errors=True)
    (draft / ".git/info").mkdir(parents=True)
    patterns = [*(f"/{folder}/" for folder in folders.unpack), *(f"!/{folder}/" for folder in folders.skip)]
    (draft / ".git/info/sparse-checkout").write_text("".join(f"{line}\n" for line in patterns), encoding="utf-8")
    (draft / ".git/info/attributes").write_text(_AS_COMMITTED, encoding="utf-8")
    run("Fetching", "init", "--quiet", "--template=")
    run("Fetching", "fetch", "--progress", "--no-tags", *what)
    if (kind := run("Fetching", "cat-file", "-t", commit.id)) != "commit":
        raise ChecksumError(f"{commit.id} is a {kind}, not a commit", "`git rev-parse NAME^{commit}` prints one.")
    console.say("Checking out the folders that the build reads")
    run("Checking out", "checkout", "--progress", "--detach", commit.id)


def resolve(repository: str, name: str) -> str:
    """Return the commit that a tag or a branch stands for today."""
    if re.fullmatch(COMMIT_PATTERN, name.lower()):
        return name.lower()
    references = (f"refs/tags/{name}^{{}}", f"refs/tags/{name}", f"refs/heads/{name}", name)
    listed = _git(repository, "ls-remote", "--", "origin", *references, cwd=Path("/"))
    if listed.status:
        raise DownloadError(f"cannot read {repository}", _REMEDY, listed.stderr)
    commits = _commits_by_reference(listed.stdout)
    if not (found := [commits[reference] for reference in references if reference in commits]):
        raise UsageError(f"{repository} has no tag or branch {name}", "A commit must have all of its 40 digits.")
    return found[0]


def submodule_url(root: Path, url: str) -> str:
    """Resolve a relative URL, such as ../llvm-project.git, as git does.

    It starts from the remote of the current branch, or else from `origin`, or else from the folder.
    """
    if not url.startswith(("./", "../")):
        return url
    branch = _ask_project(root, "symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/")
    remote = (branch and _ask_project(root, "config", "--get", f"branch.{branch}.remote")) or "origin"
    base = _ask_project(root, "config", "--get", f"remote.{remote}.url") or str(root)
    base = addresses.repository(base, f"the URL of the remote {remote}", root)
    if not (addresses.is_url(base) or addresses.is_for_ssh(base)):
        return os.path.normpath(root / base / url)
    base, separator = base.removesuffix("/"), "/"
    while url.startswith(("./", "../")):
        step, _, url = url.partition("/")
        if step == "..":
            base, separator = _one_up(base)
    return f"{base}{separator}{url}".removesuffix("/")


def _one_up(base: str) -> tuple[str, str]:
    """Return the address less its last name, and what stood before that name."""
    above, separator, _ = base.rpartition("/" if "/" in base else ":")
    if not separator:
        remedy = "Name the repository and the commit, with --repository and --commit."
        raise UsageError("the URL of the LLVM submodule leads above the project's remote", remedy)
    return above, separator


def _ask_project(root: Path, *words: str) -> str:
    """Unlike `_git`, this leaves the project's own `origin` as it is."""
    return Host(os.environ).capture(command("git", *words, cwd=root)).stdout.removesuffix("\n")


def _commits_by_reference(listing: str) -> dict[str, str]:
    return {reference: commit for commit, reference in map(str.split, listing.splitlines())}


def _git(repository: str, *words: str, cwd: Path) -> Finished:
    return _host(repository).capture(command("git", *words, cwd=cwd))


def _host(repository: str) -> Host:
    """Return what runs git with the user's own proxies and credentials, and with `repository` as `origin`."""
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
    # Not as `-c`: every user of the machine can read a command line, and the address may hold a token. This is the
    # variable that `-c` sets; GIT_CONFIG_COUNT is only read from git 2.31 on.
    quoted = ("'{}'".format(f"{key}={value}".replace("'", r"'\''")) for key, value in settings.items())
    variables["GIT_CONFIG_PARAMETERS"] = " ".join([variables.get("GIT_CONFIG_PARAMETERS", ""), *quoted]).strip()
    variables["GIT_DEFAULT_HASH"] = "sha1"
    # git is not in the terminal's foreground, so a question of its own or of ssh's would stop it for ever.
    variables |= {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "force"}
    return Host({"SSH_ASKPASS": "false"} | variables)
