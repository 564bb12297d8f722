"""Progress and notes, on standard error."""

import sys
import time
from collections.abc import Iterable, Sequence
from typing import TypeVar

from sentitree.core.wording import counted

Item = TypeVar("Item")


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def note_skipped(source: str, lines: Sequence[int], missing: str) -> None:
    if lines:
        count = counted(len(lines), "row")
        note(f"warning: {source}: left out {count} without {missing}, first on line {lines[0]}")


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """Yield `items`, with a progress bar where standard error is a terminal."""
    if not sys.stderr.isatty():
        return items
    from rich import progress
    from rich.console import Console

    return progress.track(items, description, total, console=Console(stderr=True), transient=True)


class Countdown:
    """Says now and then how long a step still takes, in a log as in a terminal."""

    _SECONDS_BETWEEN_NOTES = 15

    def __init__(self, label: str, total: float) -> None:
        self._label, self._total, self._done = label, total, 0.0
        self._started = time.monotonic()
        self._next_note = self._started + 2

    def advance(self, amount: float = 1) -> None:
        self._done += amount
        if (now := time.monotonic()) >= self._next_note and 0 < self._done < self._total:
            self._next_note = now + self._SECONDS_BETWEEN_NOTES
            left = (now - self._started) * (self._total / self._done - 1)
            span = f"{left / 60:.0f} min" if left > 90 else f"{max(left, 1):.0f} s"
            note(f"{self._label}: {self._done / self._total:.0%}, about {span} to go")
