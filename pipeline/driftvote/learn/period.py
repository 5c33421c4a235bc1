"""Counts labelled records in periods of a fixed length."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.state import row


class Clock:
    done: int  # records of this period


@compiled_methods
class Period(NamedTuple):
    length: int
    clock: Clock

    def ends(self) -> bool:
        """Count a record. True if it is its period's last."""
        self.clock.done = 0 if self.clock.done + 1 == self.length else self.clock.done + 1
        return self.clock.done == 0


def new_period(length: int) -> Period:
    return Period(length, row(Clock))
