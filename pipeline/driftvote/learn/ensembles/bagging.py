"""Online bagging (Oza and Russell, 2001) with ADWIN, and leveraging bagging (Bifet et al., 2010).

They differ only in the mean of the Poisson draw.
"""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.drift.adwin import Adwins
from driftvote.learn.members.panel import Panel
from driftvote.learn.random import Random
from driftvote.learn.record import Record


@compiled_methods
class Bagging(NamedTuple):
    random: Random
    errors: Adwins

    def weigh(self, members: Panel) -> None:
        """Every member keeps the weight of 1 that it starts with."""

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        """Each member sees the record a Poisson number of times. An alarm replaces the weakest."""
        alarm = False
        for member in range(members.size):
            weight = self.random.poisson()
            if weight > 0:
                members.learn(member, record, weight)
            alarm |= self.errors.rises(member, members.error(member, record))
        if alarm:
            members.events.drift_alarms += 1
            weakest = 0
            for member in range(members.size):
                if self.errors.mean(member) > self.errors.mean(weakest):
                    weakest = member
            members.reset(weakest)
            self.errors.reset(weakest)
