"""EDDM (Baena-García et al., 2006): alarms when errors come closer together than they did."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.state import Rows

WARNING_SHARE, DRIFT_SHARE = 0.95, 0.9
LEAST_ERRORS = 30


class Spacing:
    last_error: float  # the record count there
    squares: float  # of the distances between errors
    widest: float  # the highest mean distance plus two deviations


@compiled_methods
class Eddms(NamedTuple):
    spacings: Rows[Spacing]
    share: float

    def rises(self, member: int, records: float, errors: float) -> bool:
        """Call it on each error. The counts run from the last reset, and include that error."""
        spacing = self.spacings[member]
        if errors == 1:
            spacing.last_error = spacing.squares = spacing.widest = 0.0
        spacing.squares += (records - spacing.last_error) ** 2
        spacing.last_error = records
        if errors < LEAST_ERRORS:
            return False
        mean = records / errors
        reach = mean + 2 * math.sqrt(max(spacing.squares / errors - mean * mean, 0.0))
        spacing.widest = max(spacing.widest, reach)
        return reach < self.share * spacing.widest
