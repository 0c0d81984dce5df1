"""Grades a folder of submissions, one after another."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toyforge.base import console
from toyforge.base.errors import UsageError
from toyforge.base.file_locks import locked, temporary_folder
from toyforge.container.sandbox import Limits, Sandboxes
from toyforge.project.containers import ready_image
from toyforge.project.trees import create_tree
from toyforge.tutorial.grading.building import build_submission
from toyforge.tutorial.grading.folders import Files
from toyforge.tutorial.grading.gradebook import Grade, Gradebook, printable
from toyforge.tutorial.grading.handout import Handout, build_handout, grading_tree, programs_of
from toyforge.tutorial.grading.members import SubmissionError
from toyforge.tutorial.grading.submissions import Submission, find_submissions, read_change
from toyforge.tutorial.grading.suite import Suite, prepare_suite, read_tests
from toyforge.tutorial.project import Toy


@dataclass(frozen=True)
class Assignment:
    tests: Path
    build_limits: Limits
    test_limits: Limits


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    sandboxes: Sandboxes
    handout: Handout
    suite: Suite
    jobs: int
    scratch: Path

    def grade(self, submission: Submission) -> Grade:
        with temporary_folder(self.scratch, "submission-") as scratch:
            try:
                change = read_change(submission, self.handout.toy)
                programs, output = build_submission(
                    self.sandboxes, self.assignment.build_limits, self.handout, change, self.jobs, scratch
                )
            except SubmissionError as error:
                return Grade(submission.name, error.details, obstacle=error.cause)
            return Grade(submission.name, output, self.suite.run(self.sandboxes, self.assignment.test_limits, programs))


def grade_all(toy: Toy, assignment: Assignment, folder: Path, gradebook: Gradebook) -> list[Grade]:
    """Grade against `toy`, which is the handout. Each grade is recorded at once, so an interruption loses none."""
    _require_hidden(assignment.tests, toy.folder)
    tests = read_tests(assignment.tests)
    submissions = find_submissions(folder, not_submitted=(assignment.tests, gradebook.file, gradebook.logs))
    gradebook.require_writable(submission.name for submission in submissions)
    grades: list[Grade] = []
    with _open_grader(toy, assignment, tests) as grader:
        for submission in submissions:
            started = time.monotonic()
            grades.append(grader.grade(submission))
            gradebook.record(grader.suite.tests, grades)
            score = f"{grades[-1].score} of {len(grader.suite.tests)}"
            took = console.duration(time.monotonic() - started)
            console.say(f"[{len(grades)}/{len(submissions)}] {printable(submission.name)}: {score}, in {took}")
    return grades


@contextmanager
def _open_grader(toy: Toy, assignment: Assignment, tests: Files) -> Iterator[Grader]:
    chapter = toy.last_chapter
    image = ready_image(toy.workspace)
    console.say(f"Using {image.toolchain} in the container")
    sandboxes = Sandboxes(image.client, image.tag)
    tree = grading_tree(toy.workspace.build, image.toolchain, chapter)
    create_tree(tree)
    with locked(tree, "grading this chapter"), temporary_folder(tree, "scratch-") as scratch:
        # What is inside is open to the sandbox's users, and must not be to this machine's.
        scratch.chmod(0o700)
        suite = prepare_suite(sandboxes, tests, toy.catalog.features_of(chapter), scratch)
        programs = {name: file for name, file in programs_of(toy.catalog, chapter).items() if name in suite.programs}
        if not programs:
            raise UsageError(f"no RUN: line in {assignment.tests} runs toyc or toy-opt")
        handout = build_handout(toy, image, tree, programs)
        yield Grader(assignment, sandboxes, handout, suite, toy.jobs, scratch)


def _require_hidden(tests: Path, toy: Path) -> None:
    if tests.is_relative_to(toy.resolve()) and not tests.is_relative_to(toy.resolve() / "test"):
        raise UsageError(f"{tests} is in toy/, which every submission's build can read", "Move the tests out of it.")
