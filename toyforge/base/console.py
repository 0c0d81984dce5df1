"""Messages and progress, on stderr. A pipe or NO_COLOR gets plain lines, and never loads rich."""

import errno
import functools
import os
import re
import select
import shlex
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from toyforge.base.addresses import without_secrets
from toyforge.base.errors import ToyforgeError, from_os_error

if TYPE_CHECKING:
    import rich.console
    import rich.progress

_SECONDS_BEFORE_BAR = 0.3
_SECONDS_BETWEEN_LINES = 10


def is_styled(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


@functools.cache
def rich_console(stream: TextIO) -> "rich.console.Console":
    """Return a console that takes text literally: brackets in a path or a program are not markup."""
    import rich.console

    class Console(rich.console.Console):
        def on_broken_pipe(self) -> None:
            # rich would exit with 1, which means that the work has failed.
            raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE))

    return Console(
        file=stream,
        force_terminal=is_styled(stream),
        width=None if stream.isatty() else 200,
        markup=False,
        emoji=False,
        highlight=False,
    )


def program_name() -> str:
    """Return the word that starts a task for this user. A checkout has `./inv`, and no `toyforge` on PATH."""
    started = Path(sys.argv[0])
    if started.name != "tasks.py":
        return started.name if started.name in ("inv", "invoke") else "toyforge"
    relative = os.path.relpath(started.with_name("inv"))
    if relative.startswith("../../../"):
        return shlex.quote(str(started.with_name("inv").resolve()))
    return shlex.quote(relative if "/" in relative else f"./{relative}")


def as_typed(message: str) -> str:
    """Spell each `toyforge TASK` that a message suggests as this user types it."""
    return re.sub(r"(`|\$\()toyforge(?= )", lambda found: found[1] + program_name(), message)


def say(message: str, style: str = "") -> None:
    """Print a message, less the secrets of any URL in it."""
    message = as_typed(without_secrets(message))
    if style and is_styled(sys.stderr):
        rich_console(sys.stderr).print(message, style=style, soft_wrap=True)
    else:
        print(message, file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(f"warning: {message}", "yellow")


def report(error: ToyforgeError) -> None:
    if error.details:
        say(error.details.rstrip())
    say(f"error: {error.cause}", "bold red")
    if error.remedy:
        say(error.remedy)


@contextmanager
def exit_on_failure() -> Iterator[None]:
    """End the program with a message and its exit status, in place of a traceback."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except KeyboardInterrupt:
        say("Interrupted")
        sys.exit(128 + signal.SIGINT)
    except (ToyforgeError, OSError) as error:
        # A pipe to another program can break too, and that is a failure to report.
        is_unread = isinstance(error, BrokenPipeError) and _has_lost_a_reader()
        _drop_unwritable_output()
        if is_unread:
            sys.exit(128 + signal.SIGPIPE)
        failure = from_os_error(error) if isinstance(error, OSError) else error
        report(failure)
        sys.exit(failure.exit_code)


def _has_lost_a_reader() -> bool:
    """Say whether the program that read stdout or stderr has gone, as `head` does."""
    faults = select.poll()
    for descriptor in (1, 2):
        faults.register(descriptor, select.POLLERR | select.POLLHUP)
    return bool(faults.poll(0))


def _drop_unwritable_output() -> None:
    """Python would try again to write it at exit, and complain."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def size(count: float) -> str:
    return f"{count / 1e9:.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class Progress:
    """A bar on a terminal, an occasional line elsewhere, and nothing at all for work that ends at once."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._position = (0.0, 0.0)
        self._started = self._last_line = time.monotonic()
        self._bar: rich.progress.Progress | None = None

    def note(self, note: str) -> None:
        self.update(*self._position, note)

    def update(self, done: float, total: float, note: str = "") -> None:
        self._position = (done, total)
        now = time.monotonic()
        if is_styled(sys.stderr):
            if now - self._started >= _SECONDS_BEFORE_BAR:
                bar = self._bar or self._start_bar()
                bar.update(bar.task_ids[0], completed=done, total=total, note=without_secrets(note))
        elif now - self._last_line >= _SECONDS_BETWEEN_LINES and total:
            self._last_line = now
            say(f"{self._title}: {done / total:.0%} {note}".rstrip())

    def _start_bar(self) -> "rich.progress.Progress":
        from rich import progress as parts

        self._bar = parts.Progress(
            parts.TextColumn("{task.description}", markup=False),
            parts.BarColumn(bar_width=24),
            parts.TaskProgressColumn(),
            parts.TextColumn("{task.fields[note]}", markup=False, style="dim"),
            console=rich_console(sys.stderr),
            transient=True,
            redirect_stdout=False,
        )
        self._bar.add_task(self._title, note="")
        self._bar.start()
        return self._bar

    def close(self) -> None:
        if self._bar:
            self._bar.stop()


@contextmanager
def progress(title: str) -> Iterator[Progress]:
    meter = Progress(title)
    try:
        yield meter
    finally:
        meter.close()
