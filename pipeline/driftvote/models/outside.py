"""Outside learners, uncompiled, under our own vote kernels."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from driftvote.errors import DriftvoteError
from driftvote.learn import memo
from driftvote.learn.record import new_record
from driftvote.learn.state import NONE, Shape
from driftvote.learn.step import Sheet
from driftvote.learn.voting.ballots import Ballots
from driftvote.learn.voting.standalone import cast_vote
from driftvote.models.adapters import Adapter, Example, adapt
from driftvote.models.engine import Engine, Vitals
from driftvote.models.ensemble import VoteName, VoteSettings
from driftvote.models.estimator import Estimator
from driftvote.models.vocabulary import MOST_CLASSES
from driftvote.records.batch import Batch
from driftvote.records.schema import Schema
from driftvote.validation import check_fields


@dataclass(frozen=True)
class AbstainingEnsemble(VoteSettings, Estimator):
    """Any River, scikit-learn or scikit-multiflow classifiers, under an abstaining vote.

    Each learns every record. Those of scikit-learn need `classes` in the first `partial_fit`.

    >>> from river import naive_bayes, tree
    >>> model = AbstainingEnsemble([naive_bayes.GaussianNB(), tree.HoeffdingTreeClassifier()])
    >>> model.learn_one({"wind": 3.0}, "fly")
    >>> model.predict_one({"wind": 4.0})
    'fly'
    """

    learners: list[Any]
    vote: VoteName = field(default="dynamic", kw_only=True)

    def __post_init__(self) -> None:
        check_fields(self, "AbstainingEnsemble")
        if not self.learners:
            raise DriftvoteError("AbstainingEnsemble needs at least one learner.")

    def _start(self, schema: Schema) -> "OutsideModel":
        return OutsideModel(self.learners, self, schema)


class OutsideModel(Engine):
    """Its seconds count only the learners' own work, so that they compare fairly with ours."""

    def __init__(self, learners: Sequence[Any], voting: VoteSettings, schema: Schema) -> None:
        super().__init__(schema)
        self._members = [adapt(learner, self) for learner in learners]
        self.needs_classes = any(member.needs_classes for member in self._members)
        size, shape = len(learners), Shape(0, 0, budget=0, classes=MOST_CLASSES)
        self._vote, self._record = voting._vote(size, shape), new_record(shape)
        self._ballots = Ballots(np.zeros((size, MOST_CLASSES)), np.full(size, NONE), np.ones(size))
        self._numbers_in_feature: list[dict[int, int]] = [{} for _ in schema.nominal]
        self._busy = 0.0

    def compile(self) -> None:
        cast_vote(self._vote, self._ballots, self._record, NONE, np.zeros(memo.WIDTH), np.zeros(0))

    def vitals(self) -> Vitals:
        return self._vitals_of(self._vote, len(self._members))

    def run(self, sheet: Sheet, batch: Batch, rows: slice) -> float:
        self._busy = 0.0
        for row, example in enumerate(self._examples(sheet, batch, rows), rows.start):
            self._consult(example)
            label = sheet.labels[row]
            cast_vote(
                self._vote, self._ballots, self._record, label, sheet.memos[row], sheet.shares[row]
            )
            for member in self._members if label != NONE else []:
                with self._calling(member):
                    member.learn(example, self.vocabulary.classes[label], sheet.weights[row])
        return self._busy

    def _examples(self, sheet: Sheet, batch: Batch, rows: slice) -> Iterator[Example]:
        categories = [column[rows].cells() for column in batch.categories]
        for place, row in enumerate(range(rows.start, rows.stop)):
            cells = [*sheet.numbers[row].tolist(), *(column[place] for column in categories)]
            pairs = zip(self.schema.features, cells, strict=True)
            named = {name: cell for name, cell in pairs if cell is not None and cell == cell}
            ordinals = []
            for code, known in zip(sheet.categories[row], self._numbers_in_feature, strict=True):
                ordinals.append(known.get(code, len(known)))
                if sheet.labels[row] != NONE:
                    known[code] = ordinals[-1]
            yield Example(named, np.append(sheet.numbers[row], ordinals)[None])

    def _consult(self, example: Example) -> None:
        seen = self._record.seen.classes
        for index, member in enumerate(self._members):
            supports = self._ballots.supports[index, :seen]
            supports[:] = 0
            with self._calling(member):
                answers = list(member.supports(example))
            for label, support in answers:
                if 0 <= (code := self.vocabulary.class_code(label)) < seen:
                    supports[code] = support
            total = supports.sum()
            knows = 0 < total < np.inf
            self._ballots.choices[index] = supports.argmax() if knows else NONE
            supports /= total if knows else 1

    @contextmanager
    def _calling(self, member: Adapter) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except Exception as error:
            raise DriftvoteError(
                f"{type(member.learner).__name__} failed: {type(error).__name__}: {error}"
            ) from error
        self._busy += time.perf_counter() - started
