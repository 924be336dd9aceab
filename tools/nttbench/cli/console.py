"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Sequence
from types import TracebackType

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

_BAR_WIDTH = 20


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


class BatchProgress:
    """A live bar with the running jobs on a terminal; elsewhere, a line as each job ends.

    `efforts` are guesses in seconds. They give the first estimate, which the pace so far then corrects.
    """

    def __init__(self, names: Sequence[str], efforts: Sequence[float], workers: int) -> None:
        self._names, self._efforts, self._workers = names, efforts, min(workers, len(names))
        self._total = sum(efforts)
        self._done, self._effort_done = 0, 0.0
        self._started = time.monotonic()
        self._live = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(_BAR_WIDTH),
            TimeElapsedColumn(),
            TextColumn("{task.fields[note]}", markup=False),
            console=Console(stderr=True),
            transient=True,
            disable=not sys.stderr.isatty(),
        )
        self._overall = self._live.add_task(f"0 of {len(names)} jobs", total=self._total, note=self._left())
        self._running: dict[int, TaskID] = {}

    def __enter__(self) -> "BatchProgress":
        if self._live.disable:
            say(f"{len(self._names)} job{'s' * (len(self._names) != 1)}  {self._left()}".rstrip())
        else:
            self._live.start()
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        if not self._live.disable:
            self._live.stop()

    def status(self, index: int, text: str) -> None:
        if index not in self._running:
            self._running[index] = self._live.add_task(self._names[index], total=None, note=text)
        self._live.update(self._running[index], note=text)

    def finished(self, index: int, failed: bool) -> None:
        if index in self._running:
            self._live.remove_task(self._running.pop(index))
        self._done += 1
        self._effort_done += self._efforts[index]
        count = f"{self._done} of {len(self._names)}"
        self._live.update(self._overall, description=f"{count} jobs", completed=self._effort_done, note=self._left())
        if self._live.disable:
            bar = "#" * round(_BAR_WIDTH * self._effort_done / self._total)
            say(f"[{bar:{_BAR_WIDTH}}] {count}  {self._names[index]}{' FAILED' * failed}  {self._left()}".rstrip())

    def _left(self) -> str:
        elapsed = time.monotonic() - self._started
        pace = elapsed / self._effort_done if self._done else 1 / self._workers
        seconds = (self._total - self._effort_done) * pace
        if seconds < 5:
            return ""
        return f"(about {seconds:.0f} s left)" if seconds < 100 else f"(about {seconds / 60:.0f} min left)"
