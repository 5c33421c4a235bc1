"""The adaptive random forest (Gomes et al., 2017) and streaming random patches (2019).

They differ only in whether each leaf or each tree draws the features, which the trees see to.
"""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.drift.detectors import Detectors
from driftvote.learn.members.panel import Panel
from driftvote.learn.random import Poisson
from driftvote.learn.record import Record
from driftvote.learn.state import Rows


class Plot:
    """Two seats: one for the tree that votes, and one for a background tree after a warning."""

    swapped: bool  # the second seat is the one that votes
    has_background: bool
    records: float
    hits: float


@compiled_methods
class Forest(NamedTuple):
    poisson: Poisson
    plots: Rows[Plot]
    warnings: Detectors
    drifts: Detectors

    def weigh(self, members: Panel) -> None:
        """A tree counts by its accuracy since it began to vote."""
        for index in range(len(self.plots)):
            plot = self.plots[index]
            voter = 2 * index + plot.swapped
            members.weights[voter] = (plot.hits + 1) / (plot.records + 2)
            members.weights[voter ^ 1] = 0.0

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        for index in range(len(self.plots)):
            plot = self.plots[index]
            voter = 2 * index + plot.swapped
            weight = self.poisson.draw()
            for turn in range(1 + plot.has_background):
                members.learn(voter ^ turn, record, weight)
            error = members.error(voter, record)
            plot.records += 1
            plot.hits += 1 - error
            warned = self.warnings.rises(index, error)
            if self.drifts.rises(index, error):
                members.report.drift_alarms += 1
                members.reset(voter)
                plot.swapped, plot.has_background = not plot.swapped, False
                plot.records = plot.hits = 0.0
                self.warnings.reset(index)
                self.drifts.reset(index)
            elif warned:
                members.reset(voter ^ 1)
                plot.has_background = True
                self.warnings.reset(index)
