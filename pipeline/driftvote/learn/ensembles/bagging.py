"""Online bagging (Oza and Russell, 2001) and leveraging bagging (Bifet et al., 2010).

They differ only in the mean of the Poisson draw.
"""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.drift.detectors import Detectors
from driftvote.learn.ensembles.replacing import count_alarms, replace_weakest
from driftvote.learn.members.panel import Panel
from driftvote.learn.random import Poisson
from driftvote.learn.record import Record


@compiled_methods
class Bagging(NamedTuple):
    poisson: Poisson
    errors: Detectors

    def weigh(self, members: Panel) -> None:
        """Every member keeps the weight of 1 that it starts with."""

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        """Each member sees the record a Poisson number of times."""
        for member in range(members.seats):
            members.learn(member, record, self.poisson.draw())
        for alarm in range(count_alarms(self.errors, members, record)):
            replace_weakest(self.errors, members, record, alarm)
