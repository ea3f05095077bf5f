"""Progress bars and notices, on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.console import Console
from rich.table import Column

from calibrate.cli._speech import spoken
from calibrate.core.messages import msg
from calibrate.report.terminal.text import in_terminal, plain

if TYPE_CHECKING:
    from calibrate.runner.run_state import Progress

_SECONDS_BETWEEN_LINES = 30


class ProgressDisplay:
    """A bar for each judge in a terminal; in a log, a line now and then."""

    def __init__(self, display: bars.Progress) -> None:
        self._display = display
        self._language = spoken()  # Another thread may call, and would not see it.
        self._tasks: dict[str, bars.TaskID] = {}
        self._last_line: dict[str, float] = {}

    def update(self, progress: "Progress") -> None:
        name, done, total = progress.judge, progress.done, progress.total
        if name not in self._tasks:
            self._tasks[name] = self._display.add_task(plain(name).plain, total=total)
            self._last_line[name] = monotonic()
        if not self._display.disable:
            self._display.update(self._tasks[name], completed=done, total=total)
        elif monotonic() - self._last_line[name] > _SECONDS_BETWEEN_LINES:
            self._last_line[name] = monotonic()
            self._print(msg("{judge}: {done:,} of {total:,}", judge=name, done=done, total=total))

    def notify(self, message: str) -> None:
        self._print(msg("Note: {message}", message=message), "yellow")

    def _print(self, message: str, style: str = "") -> None:
        line = plain(in_terminal(self._language, message), style)
        self._display.console.print(line, soft_wrap=True)


@contextmanager
def progress_display() -> Iterator[ProgressDisplay]:
    console = Console(stderr=True, highlight=False)
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False, table_column=Column(overflow="fold")),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    )
    if display.disable:
        yield ProgressDisplay(display)
    else:
        with display:
            yield ProgressDisplay(display)
