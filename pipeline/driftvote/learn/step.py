"""The one test-then-train step, which every interface calls."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, Protocol

from driftvote.learn.compiling import entry_point
from driftvote.learn.members.panel import Panel
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints
from driftvote.learn.voting.vote import Vote


class Ensemble(Protocol):
    """A policy for weighting, training and replacing members."""

    def weigh(self, members: Panel) -> None:
        """Set `members.weights`, now that each member has made its choice."""

    def learn(self, members: Panel, record: Record, prediction: int) -> None:
        """Train members on the record, each at most once, and replace those that fail."""


class Learner(NamedTuple):
    record: Record
    members: Panel
    ensemble: Ensemble
    vote: Vote


@cache
def compiled_step(ensemble: type) -> Callable[..., int]:
    """`step` as machine code. Only the kind of ensemble needs code of its own."""
    return entry_point(step, ensemble.__name__)


def step(
    learner: Learner,
    numbers: Floats,
    categories: Ints,
    labels: Ints,
    predictions: Ints,
    confidences: Floats,
    first: int,
) -> int:
    """Predict each row, then learn it if it has a label. A row without one changes nothing.

    Returns the row that it reached: short of the end means that the pools must grow.
    """
    record, members, ensemble, vote = learner
    for row in range(first, len(labels)):
        if not members.has_room(record):
            return row
        record.load(numbers[row], categories[row])
        members.consult(record)
        ensemble.weigh(members)
        prediction = predictions[row] = vote.decide(members, record)
        confidences[row] = 0.0 if prediction == NONE else vote.shares[prediction]
        if labels[row] != NONE:
            record.reveal(categories[row], labels[row])
            vote.learn(members, record, prediction)
            ensemble.learn(members, record, prediction)
            members.keep_to_budget(record)
    return len(labels)
