"""A member's supports: one number a class, in an array padded to whole lanes."""

from driftvote.learn.approximations import exp
from driftvote.learn.compiling import inner
from driftvote.learn.lanes import WIDTH, load, spread, store, summed
from driftvote.learn.record import Record
from driftvote.learn.state import Floats


@inner
def fill(by_class: Floats, record: Record, value: float) -> None:
    for first in range(0, record.seen.classes, WIDTH):
        store(by_class, first, spread(value))


@inner
def soften(scores: Floats, best: int, record: Record) -> None:
    """Turn logs of odds into probabilities, in place."""
    best_score, total = scores[best], spread(0.0)
    for first in range(0, record.seen.classes, WIDTH):
        odds = exp(load(scores, first) - best_score)
        store(scores, first, odds)
        total += odds
    share = 1 / summed(total)
    for first in range(0, record.seen.classes, WIDTH):
        store(scores, first, load(scores, first) * share)
