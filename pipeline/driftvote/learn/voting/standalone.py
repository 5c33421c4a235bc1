"""The vote as a call of its own, for members that are not compiled."""

from driftvote.learn import memo as places
from driftvote.learn.compiling import entry_point
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats
from driftvote.learn.voting.ballots import Ballots
from driftvote.learn.voting.vote import Vote


@entry_point
def cast_vote(
    vote: Vote, ballots: Ballots, record: Record, label: int, memo: Floats, shares: Floats
) -> None:
    """Write the answer into the memo. The vote then learns the label, if there is one."""
    prediction = memo[places.PREDICTION] = vote.decide(ballots, record, memo)
    memo[places.CONFIDENCE] = 0.0 if prediction == NONE else vote.shares[prediction]
    for other in range(min(len(shares), record.seen.classes)):
        shares[other] = vote.shares[other]
    if label != NONE:
        record.in_hand.has_memo = prediction != NONE
        record.reveal(record.categories, label, 1.0)
        vote.learn(ballots, record, prediction, memo)
