"""Small batches for tests."""

import numpy as np

from driftvote.evaluation.evaluate import Contest
from driftvote.models.catalogue import configure
from driftvote.models.model import Model
from driftvote.models.model_file import dump_model, load_model
from driftvote.records.batch import Batch, Coded
from driftvote.records.schema import Schema


def batch_of(numbers, categories, labels):
    """Numbers by row; categories by column."""
    numbers = np.asarray(numbers, float).reshape(len(labels), -1)
    return Batch(numbers, [Coded.of(list(cells)) for cells in categories], Coded.of(list(labels)))


def schema_of(batch):
    return Schema(
        target="y",
        numeric=tuple(f"x{n}" for n in range(batch.numbers.shape[1])),
        nominal=tuple(f"c{n}" for n in range(len(batch.categories))),
    )


def model_for(batch, name, **settings):
    return Model(configure(name, settings), schema_of(batch))


def evaluate(models, source, delay=0):
    contest = Contest(models, source, delay=delay)
    list(contest.run())
    return contest.finish()


def reloaded(model):
    return load_model(dump_model(model), configure)


def messy(rows=4000, seed=0):
    """Drifts half way. It has gaps, unlabelled rows, and a class and categories that come late."""
    random = np.random.default_rng(seed)
    numbers = random.normal(size=(rows, 3))
    time = np.arange(rows) / rows
    colours = random.integers(2 + (6 * time).astype(int))
    labels = (numbers[:, 0] + (colours == 1) > 0.3) ^ (time > 0.5) ^ (random.random(rows) < 0.05)
    labels = np.where((time > 0.7) & (numbers[:, 1] > 1), 2, labels)
    numbers[random.random(numbers.shape) < 0.03] = np.nan

    def with_gaps(cells):
        return [None if random.random() < 0.03 else cell for cell in cells]

    categories = [
        with_gaps(f"colour {n}" for n in colours),
        random.choice(["a", "b"], rows).tolist(),
    ]
    return batch_of(numbers, categories, with_gaps(["no", "yes", "late"][n] for n in labels))


def answers(model, batch, cuts=()):
    """Predictions and confidences, with the batch cut at these rows and coded afresh."""
    found = []
    for start, end in zip([0, *cuts], [*cuts, len(batch)], strict=True):
        part = batch[start:end]
        recoded = [Coded.of(column.cells()) for column in (*part.categories, part.labels)]
        said = model.test_then_train(Batch(part.numbers, recoded[:-1], recoded[-1]))
        found += zip(said.classes.cells(), said.confidences.tolist(), strict=True)
    return found


def accuracy(model, batch, last=None):
    predicted = model.test_then_train(batch).classes.cells()
    pairs = list(zip(predicted, batch.labels.cells(), strict=True))[-(last or len(batch)) :]
    return np.mean([prediction == label for prediction, label in pairs if label is not None])
