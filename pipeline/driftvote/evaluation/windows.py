"""Cuts a run of labelled predictions into windows of counts."""

from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from driftvote.evaluation.alert_scores import count_alerts
from driftvote.evaluation.scores import NO_ANSWER, Counts, Scores, score
from driftvote.learn.compiling import entry_point
from driftvote.learn.state import Floats, Ints
from driftvote.models.engine import WINDOW_ROWS
from driftvote.records.batch import MISSING, Coded, Value, spelling, spellings


class Marks(NamedTuple):
    """What goes with each prediction, where the model's settings ask for it."""

    abstained: NDArray[np.bool_]
    scores: Floats
    positive: Value | None


class Windows(msgspec.Struct):
    """The whole state is in these fields, so it is saved by encoding them."""

    closed: int = 0
    open: Counts = msgspec.field(default_factory=Counts)
    label_counts: dict[str, int] = {}
    majority: str = NO_ANSWER
    last_label: str = NO_ANSWER
    recent: list[Counts] = []  # the last closed windows

    def recent_scores(self) -> Scores:
        """Over the open window and the ten before it."""
        return score(Counts.total([*self.recent, self.open]))

    def add(self, labels: Coded, predictions: Coded, marks: Marks | None = None) -> list[Counts]:
        """Count the rows that have a label, and return the windows that this closes."""
        spelled = [list(map(spelling, column.values)) for column in (labels, predictions)]
        names = sorted({NO_ANSWER, self.majority, self.last_label, *spelled[0], *spelled[1]})
        code_of = {name: code for code, name in enumerate(names)}
        labelled = labels.codes != MISSING
        truth = labels[labelled].recode([code_of[name] for name in spelled[0]])
        answers = predictions[labelled].recode([code_of[name] for name in spelled[1]])
        answers[answers == MISSING] = code_of[NO_ANSWER]

        seen = np.array([self.label_counts.get(name, 0) for name in names])
        majorities = np.empty_like(truth)
        self.majority = names[_follow_majority(truth, seen, code_of[self.majority], majorities)]
        self.label_counts |= {name: int(n) for name, n in zip(names, seen, strict=True) if n}
        previous = np.append(code_of[self.last_label], truth)
        self.last_label = names[previous[-1]]

        marks = marks and Marks(marks.abstained[labelled], marks.scores[labelled], marks.positive)
        closed, start = [], 0
        while start < len(truth):
            rows = slice(start, min(start + WINDOW_ROWS - self.open.rows, len(truth)))
            counts = _count(names, truth[rows], answers[rows], majorities[rows], previous[rows])
            if marks:
                own = marks._replace(abstained=marks.abstained[rows], scores=marks.scores[rows])
                _count_marks(counts, names, truth[rows], answers[rows], own)
            self.open.add(counts)
            start = rows.stop
            if self.open.rows == WINDOW_ROWS:
                closed.append(self.open)
                self.open = Counts()
        self.closed += len(closed)
        self.recent = [*self.recent, *closed[-10:]][-10:]
        return closed


def _count(names: list[str], truth: Ints, answers: Ints, majority: Ints, previous: Ints) -> Counts:
    counts = Counts(
        rows=len(truth),
        majority_right=int(np.count_nonzero(truth == majority)),
        repeat_last_right=int(np.count_nonzero(truth == previous)),
    )
    pairs, sizes = np.unique(truth * len(names) + answers, return_counts=True)
    for pair, size in zip(pairs.tolist(), sizes.tolist(), strict=True):
        label, answer = divmod(pair, len(names))
        counts.confusion.setdefault(names[label], {})[names[answer]] = size
    return counts


def _count_marks(
    counts: Counts, names: list[str], truth: Ints, answers: Ints, marks: Marks
) -> None:
    counts.abstained = int(marks.abstained.sum())
    counts.abstained_right = int((marks.abstained & (truth == answers)).sum())
    if marks.positive is not None:
        is_positive = np.isin(names, spellings(marks.positive))
        alerted = is_positive[answers] & ~marks.abstained
        counts.alerts = count_alerts(
            spelling(marks.positive), is_positive[truth], alerted, marks.scores
        )


@entry_point
def _follow_majority(labels: Ints, seen: Ints, leader: int, before_each: Ints) -> int:
    """The most frequent label before each row, and after the last. A tie keeps the leader."""
    for row in range(len(labels)):
        before_each[row] = leader
        seen[labels[row]] += 1
        if seen[labels[row]] > seen[leader]:
            leader = labels[row]
    return leader
