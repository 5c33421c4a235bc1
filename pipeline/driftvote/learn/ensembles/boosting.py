"""Online boosting (Oza and Russell, 2001), with a detector."""

import math
from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.drift.detectors import Detectors
from driftvote.learn.ensembles.replacing import count_alarms, replace_weakest
from driftvote.learn.members.panel import Panel
from driftvote.learn.random import LARGEST_POISSON_MEAN, Random
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Rows


class Stage:
    """The emphasis of the records that a member got right and wrong."""

    right: float
    wrong: float
    weight: float


@compiled_methods
class Boosting(NamedTuple):
    random: Random
    stages: Rows[Stage]
    errors: Detectors

    def weigh(self, members: Panel) -> None:
        for member in range(members.seats):
            members.weights[member] = self.stages[member].weight

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        """A record that one member gets wrong counts for more with the next."""
        emphasis = 1.0
        for member in range(members.seats):
            stage = self.stages[member]
            members.learn(member, record, self.random.poisson(emphasis))
            is_wrong = members.error(member, record) > 0
            stage.wrong += emphasis * is_wrong
            stage.right += emphasis * (not is_wrong)
            share = (stage.wrong if is_wrong else stage.right) / (stage.right + stage.wrong)
            emphasis = min(max(emphasis / (2 * share), 1e-100), LARGEST_POISSON_MEAN)
            # With this factor (Zhu et al., 2009) a member need only beat guessing.
            odds = (stage.right + 1) / (stage.wrong + 1) * max(record.seen.classes - 1, 1)
            stage.weight = math.log(odds) if odds > 1 else 0.0
        for alarm in range(count_alarms(self.errors, members, record)):
            replaced = replace_weakest(self.errors, members, record, alarm)
            if replaced != NONE:
                stage = self.stages[replaced]
                stage.right = stage.wrong = stage.weight = 0.0
