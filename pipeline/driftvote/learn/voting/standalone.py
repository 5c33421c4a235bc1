"""The vote as a call of its own, for members that are not compiled."""

from driftvote.learn.compiling import entry_point
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats
from driftvote.learn.voting.vote import Ballots, Vote


@entry_point
def cast_vote(
    vote: Vote, ballots: Ballots, record: Record, label: int, shares: Floats
) -> tuple[int, float]:
    """The prediction and its confidence. The vote then learns the label, if there is one."""
    prediction = vote.decide(ballots, record)
    confidence = vote.report(prediction, record, shares)
    if label != NONE:
        record.reveal(record.categories, label, 1.0)
        vote.learn(ballots, record, prediction)
    return prediction, confidence
