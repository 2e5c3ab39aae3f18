"""What a command shows a person: progress while it works, and a summary at the end."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from pipeline.reports import Fate, Tally

Show = Callable[[str, int, int], None]
"""Is told a task, how much of it is done, and how much there is."""


def is_watched() -> bool:
    return sys.stderr.isatty()


@contextmanager
def progress_bars(*, in_logs: bool = False) -> Iterator[Show]:
    """Bars at a terminal. Elsewhere nothing, or with `in_logs` a line for each tenth."""
    if not is_watched():
        yield _lines() if in_logs else lambda *_: None
        return
    from rich.console import Console
    from rich.progress import Progress, TaskID

    tasks: dict[str, TaskID] = {}

    def show(task: str, done: int, total: int) -> None:
        if task not in tasks:
            tasks[task] = bars.add_task(task)
        bars.update(tasks[task], completed=done, total=total)

    with Progress(console=Console(stderr=True), transient=True) as bars:
        yield show


def _lines() -> Show:
    tenths: dict[str, int] = {}

    def show(task: str, done: int, total: int) -> None:
        if (tenth := 10 * done // max(total, 1)) > tenths.get(task, 0):
            tenths[task] = tenth
            click.echo(f"{task}: {done} of {total}", err=True)

    return show


def line_counts(tally: Tally) -> dict[str, str]:
    reasons = ", ".join(f"{reason} {count:,}" for reason, count in tally.rejected.items())
    return {
        "Lines in": f"{tally.lines:,} ({tally.bytes:,} bytes)",
        "Other messages": f"{tally.fates[Fate.OTHER]:,}",
        "Rejected": f"{sum(tally.rejected.values()):,}" + (f" ({reasons})" if reasons else ""),
    } | tally.notes


def print_summary(figures: dict[str, str]) -> None:
    width = max(map(len, figures))
    for name, figure in figures.items():
        click.echo(f"{name:<{width}}  {figure}")
