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
        """Each member sees the record a Poisson number of times.

        An alarm replaces the weakest. Further ones replace members that do worse than guessing.
        """
        alarms = 0
        for member in range(members.size):
            weight = self.random.poisson()
            if weight > 0:
                members.learn(member, record, weight)
            alarms += self.errors.rises(member, members.error(member, record))
        members.events.drift_alarms += alarms
        # After a sharp drift all alarm at once and then fall quiet, so one replacement is too few.
        guessing = 1 - 1 / record.seen.classes
        for alarm in range(alarms):
            weakest = 0
            for member in range(members.size):
                if self.errors.mean(member) > self.errors.mean(weakest):
                    weakest = member
            if alarm > 0 and self.errors.mean(weakest) < guessing:
                break
            members.reset(weakest)
            self.errors.reset(weakest)
