"""The one test-then-train step, which every interface calls."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from driftvote.learn.members.panel import Panel
from driftvote.learn.pinning import Pinned, unpin
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints
from driftvote.learn.voting.vote import Vote


class Ensemble(Protocol):
    """A policy for weighting, training and replacing members."""

    def weigh(self, members: Panel) -> None:
        """Set `members.weights`, now that each member has made its choice."""

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        """Train members on the record, each at most once, and then replace those that fail."""


class Learner(NamedTuple):
    record: Record
    members: Panel
    ensemble: Ensemble
    vote: Vote


class Sheet(NamedTuple):
    """The step's inputs and outputs, by row. Each array is writable and C-contiguous."""

    numbers: Floats
    categories: Ints
    labels: Ints
    weights: Floats
    predictions: Ints
    confidences: Floats
    shares: Floats  # by class, for as many classes as it has columns


def new_sheet(
    numbers: Floats, categories: NDArray[Any], labels: NDArray[Any], classes: int = 0
) -> Sheet:
    count = len(labels)
    return Sheet(
        np.require(numbers, np.float64, ["C", "W", "A"]),
        np.require(categories, np.int64, ["C", "W", "A"]),
        np.require(labels, np.int64, ["C", "W", "A"]),
        np.ones(count),
        np.empty(count, np.int64),
        np.empty(count),
        np.zeros((count, classes)),
    )


_EXAMPLE = new_sheet(np.zeros((0, 0)), np.zeros((0, 0), np.int64), np.zeros(0, np.int64))


def pin(learner: Learner) -> Pinned[Learner]:
    """The learner with `step` as machine code. Only the kind of ensemble needs code of its own."""
    return Pinned(learner, step, type(learner.ensemble).__name__, (_EXAMPLE, 0))


def step(pointer: int, sheet: Sheet, first: int) -> int:
    """Predict each row, then learn it if it has a label. A row without one changes nothing.

    Returns the row that it reached: short of the end means that the pools must grow.
    """
    learner: Learner = unpin(pointer)
    record, members, ensemble, vote = learner
    for row in range(first, len(sheet.labels)):
        if not members.has_room(record):
            return row
        record.load(sheet.numbers[row], sheet.categories[row])
        members.consult(record)
        ensemble.weigh(members)
        prediction = sheet.predictions[row] = vote.decide(members.ballots(), record)
        sheet.confidences[row] = vote.report(prediction, record, sheet.shares[row])
        if sheet.labels[row] != NONE:
            record.reveal(sheet.categories[row], sheet.labels[row], sheet.weights[row])
            vote.learn(members.ballots(), record, prediction)
            ensemble.learn(members, record, prediction)
            members.settle(record)
    return len(sheet.labels)
