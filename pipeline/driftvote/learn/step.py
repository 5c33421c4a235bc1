"""The one test-then-train step, which every interface calls."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from driftvote.learn import memo as places
from driftvote.learn.compiling import variant_for
from driftvote.learn.deciding.decision import Decision
from driftvote.learn.members.panel import Panel
from driftvote.learn.pinning import Pinned, unpin
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints
from driftvote.learn.voting.stack import Stack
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
    vote: Vote | Stack
    decision: Decision


class Sheet(NamedTuple):
    """The step's inputs and outputs, by row. Each array is writable and C-contiguous."""

    numbers: Floats
    categories: Ints
    labels: Ints
    weights: Floats
    predicted_in: Ints  # the memo of the record's first prediction, or NONE if there is none
    memos: Floats  # one for each row, holding its answer; then those of earlier sheets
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
        np.arange(count, dtype=np.int64),
        np.zeros((count, places.WIDTH)),
        np.zeros((count, classes)),
    )


_EXAMPLE = new_sheet(np.zeros((0, 0)), np.zeros((0, 0)), np.zeros(0))


def pin(learner: Learner) -> Pinned[Learner]:
    """The learner with `step` as machine code. Each set of kinds has code of its own."""
    parts = learner.ensemble, learner.vote, learner.members.others
    return Pinned(learner, step, variant_for(*map(type, parts)), (_EXAMPLE, 0, 0))


def step(pointer: int, sheet: Sheet, first: int, end: int) -> int:
    """Predict each row, then learn it if it has a label. A row without one changes nothing.

    Returns the row that it reached: short of the end means that the pools must grow.
    """
    learner: Learner = unpin(pointer)
    record, members, ensemble, vote, decision = learner
    for row in range(first, end):
        if not members.has_room(record):
            return row
        record.load(sheet.numbers[row], sheet.categories[row])
        members.consult(record)
        ensemble.weigh(members)
        likeliest = vote.decide(members.ballots(), record, sheet.memos[row])
        decision.decide(vote.shares, likeliest, record, sheet.memos[row])
        for label in range(min(sheet.shares.shape[1], record.seen.classes)):
            sheet.shares[row, label] = vote.shares[label]
        if sheet.labels[row] != NONE:
            earlier = sheet.predicted_in[row]
            memo = sheet.memos[row if earlier == NONE else earlier]
            record.in_hand.has_memo = earlier != NONE and memo[places.PREDICTION] != NONE
            record.in_hand.is_late = earlier != row
            record.reveal(sheet.categories[row], sheet.labels[row], sheet.weights[row])
            decision.learn(record, memo)
            vote.learn(members.ballots(), record, likeliest, memo)
            ensemble.learn(members, record, likeliest)
            members.settle(record)
    return end
