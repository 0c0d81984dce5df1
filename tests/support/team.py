"""A project that pins a commit of tiny-llvm/, and the people who clone it."""

import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from support.harness import run
from support.tiny_llvm import SOURCE, TinyLLVM
from toyforge.toolchain.model import Toolchain

_CMAKE = """\
cmake_minimum_required(VERSION 3.20)
project(greeter LANGUAGES NONE)
find_package(MLIR REQUIRED CONFIG)
enable_testing()
add_test(NAME greets COMMAND greet)
"""


def write_project(folder):
    """Write a project that compiles nothing. Its one test runs the toolchain's `greet`."""
    folder.mkdir(parents=True)
    (folder / "CMakeLists.txt").write_text(_CMAKE)
    return folder


def git(folder, *words):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    return run("git", *identity, *words, cwd=folder).check().stdout.strip()


class Member(TinyLLVM):
    """One clone of the project, with a cache of its own."""

    def __call__(self, *arguments, **options):
        return self.checkout(*arguments, **options)

    def __truediv__(self, name):
        return self.checkout.cwd / name

    @property
    def lock(self):
        return json.loads((self / "toyforge.lock").read_text())

    @property
    def installed(self):
        return list(self.cache.glob("toolchains/[!.]*"))

    def set(self, **values):
        settings = yaml.safe_load((self / "toyforge.yaml").read_text())
        llvm = settings["llvm"] | values.pop("llvm", {})
        (self / "toyforge.yaml").write_text(yaml.safe_dump(settings | values | {"llvm": llvm}))


@dataclass
class Team:
    tiny: TinyLLVM
    prebuilt: Toolchain
    folder: Path

    @classmethod
    def set_up(cls, tiny, prebuilt, folder):
        team = cls(tiny, prebuilt, folder)
        shutil.copytree(SOURCE, team.repository)
        git(team.repository, "init", "--initial-branch=main")
        git(team.repository, "config", "uploadpack.allowFilter", "true")
        team.commit({})
        return team

    @property
    def repository(self):
        return self.folder / "llvm project"

    def commit(self, files):
        for name, text in files.items():
            (self.repository / name).parent.mkdir(parents=True, exist_ok=True)
            (self.repository / name).write_text(text)
        git(self.repository, "add", ".")
        git(self.repository, "commit", "-m", "A change")
        return git(self.repository, "rev-parse", "HEAD")

    def member(self, name, cloned_from=None):
        project, cache = self.folder / name / "the project", self.folder / name / "the cache"
        if cloned_from:
            shutil.copytree(cloned_from / ".", project, ignore=shutil.ignore_patterns("build"))
        else:
            write_project(project)
        checkout = self.tiny.checkout
        return Member(replace(checkout, env=checkout.env | {"TOYFORGE_HOME": str(cache)}, cwd=project), cache, None)

    def pinner(self, *options):
        """Return a member who has pinned the main branch."""
        member = self.member("builder")
        member("init", "--repository", self.repository, "--commit", "main", *options).check()
        return member

    def builder(self, *options):
        """Return such a member, who also has the tools to build it."""
        return self.pinner(*options).borrow_tools(self.prebuilt)
