"""DDM (Gama et al., 2004): alarms when the error rate climbs well above its lowest."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.state import Rows

WARNING_DEVIATIONS, DRIFT_DEVIATIONS = 2.0, 3.0
LEAST_RECORDS = 30


class Lowest:
    rate: float
    deviation: float


@compiled_methods
class Ddms(NamedTuple):
    lowest: Rows[Lowest]
    deviations: float

    def rises(self, member: int, records: float, errors: float) -> bool:
        """The counts run from the last reset, and include the record in hand."""
        if records < LEAST_RECORDS:
            return False
        lowest, rate = self.lowest[member], errors / records
        deviation = math.sqrt(rate * (1 - rate) / records)
        if records == LEAST_RECORDS or rate + deviation <= lowest.rate + lowest.deviation:
            lowest.rate, lowest.deviation = rate, deviation
        return rate + deviation > lowest.rate + self.deviations * lowest.deviation
