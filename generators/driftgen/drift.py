"""When a stream moves from one concept to another.

Incremental drift belongs to the concept itself: see `Rbf`'s speed and `Hyperplane`'s step.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from driftgen.concepts import Ints


class Change(NamedTuple):
    """Over `width` rows centred on `row`, the chance of drawing from `concept` rises to 1."""

    row: int
    concept: int
    width: int = 0


def sudden(rows: int, concepts: int) -> list[Change]:
    """Each concept in turn, for an equal part of the stream."""
    return gradual(rows, concepts, width=0)


def gradual(rows: int, concepts: int, width: int) -> list[Change]:
    """Like `sudden`, but two concepts mix for `width` rows."""
    return [Change(rows * part // concepts, part, width) for part in range(1, concepts)]


def mixed(rows: int, width: int) -> list[Change]:
    """Four concepts: a gradual change, a sudden one, and another gradual one."""
    first, middle, last = gradual(rows, 4, width)
    return [first, middle._replace(width=0), last]


def recurring(rows: int, concepts: int, parts: int) -> list[Change]:
    """Sudden changes that go round the concepts."""
    return [Change(change.row, change.concept % concepts) for change in sudden(rows, parts)]


def blips(rows: int, count: int, length: int) -> list[Change]:
    """Short visits to a second concept, evenly spaced."""
    starts = [change.row for change in sudden(rows, count + 1)]
    length = min(length, rows // (2 * (count + 1)))
    return [change for row in starts for change in (Change(row, 1), Change(row + length, 0))]


def concepts_at(times: Ints, changes: Sequence[Change], random: np.random.Generator) -> Ints:
    """The concept that each of these rising row numbers draws from."""
    concepts = np.zeros(len(times), np.int64)
    for row, concept, width in changes:
        if row + width / 2 <= times[0]:
            concepts[:] = concept
        elif row - width / 2 <= times[-1]:
            concepts[times >= row + width * (random.random(len(times)) - 0.5)] = concept
    return concepts
