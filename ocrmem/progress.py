"""Progress on standard error: a bar on a terminal, and optionally plain lines in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

LOG_SECONDS = 30


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def complain(problem: str) -> None:
    """Always one line, even if a file name holds a line end or a terminal's control codes."""
    say("ocrmem: " + "".join(c if c.isprintable() else ascii(c)[1:-1] for c in problem))


@contextmanager
def progress(
    title: str, total: int | None, log: bool = False, bar: bool = True
) -> Iterator[Callable[..., None]]:
    """Yield `report(done, note="")`."""
    if bar and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as shown:
            task = shown.add_task(title, total=total)
            yield lambda done, note="": shown.update(
                task, completed=done, description=f"{title} {note}"
            )
        return
    last = -float("inf")

    def report(done: int, note: str = "") -> None:
        nonlocal last
        if log and time.monotonic() - last > LOG_SECONDS:
            last = time.monotonic()
            say(f"{title}: {done:,} of {total:,} {note}")

    yield report
