"""Checks the indexes in a loaded state, because compiled code follows them blindly."""

from typing import Any

import numpy as np

from driftvote.learn.drift.adwin import BUCKETS_PER_SIZE, CHECK_EVERY, SIZES, Adwins
from driftvote.learn.members.trees import Trees
from driftvote.learn.pool import Pool
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Ints, Shape, columns


def is_sound(state: Any, shape: Shape) -> bool:
    """The shape must have no spare room."""
    match state:
        case Record():
            return _record_is_sound(state, shape)
        case Trees():
            return _trees_are_sound(state, shape)
        case Adwins():
            return all(_window_is_sound(state, member) for member in range(len(state.windows)))
        case tuple():
            return all(is_sound(part, shape) for part in state)
    return True


def _record_is_sound(record: Record, shape: Shape) -> bool:
    seen = record.seen
    return (
        (seen.classes, seen.categories) == (shape.classes, shape.categories)
        and 0 <= seen.label < max(shape.classes, 1)
        and _within(record.feature_of, 0, shape.nominal)
    )


def _trees_are_sound(trees: Trees, shape: Shape) -> bool:
    roots, nodes, leaves = columns(trees.trees), columns(trees.nodes), columns(trees.leaf_of)
    tallies = columns(trees.leaves.tallies)
    is_live = nodes.tree != NONE
    branches = nodes[is_live & (nodes.feature != NONE)]
    live_tallies = tallies[~np.isin(np.arange(len(tallies)), _free(trees.leaves.tally_pool))]
    links = np.concatenate([leaves.first_tally, live_tallies.next])
    return (
        _within(nodes.tree, NONE, len(roots))
        and _within(branches.feature, 0, np.where(branches.nominal, shape.nominal, shape.numeric))
        and _within(leaves.majority, NONE, shape.classes)
        and _within(tallies.label, 0, shape.classes)
        and np.array_equal(np.flatnonzero(~is_live), np.sort(_free(trees.node_pool)))
        and _each_once(trees.node_pool, roots.root[roots.planted], branches.left, branches.right)
        and _each_once(trees.leaves.tally_pool, links[links != NONE])
        and _each_once(trees.leaves.profiles.pool, tallies.profile[tallies.profile != NONE])
    )


def _window_is_sound(adwins: Adwins, member: int) -> bool:
    window = adwins.windows[member]
    widths = columns(adwins.buckets).width[member, : window.buckets]
    sizes, counts = np.unique(widths[: window.buckets - window.unchecked], return_counts=True)
    return (
        0 <= window.unchecked < min(CHECK_EVERY, window.buckets + 1)
        and len(widths) == window.buckets
        and bool(np.all(np.diff(widths) <= 0) and np.isin(sizes, 2.0 ** np.arange(SIZES)).all())
        and _within(counts, 0, BUCKETS_PER_SIZE + 1)
    )


def _free(pool: Pool) -> Ints:
    return pool.free[: pool.counts.returned]


def _each_once(pool: Pool, *links: Ints) -> bool:
    """Every slot is free or has one link to it, so no walk can loop or leave the pool."""
    slots = np.sort(np.concatenate([_free(pool), *links]))
    return 0 <= pool.counts.returned <= pool.counts.touched == len(pool.free) and np.array_equal(
        slots, np.arange(len(pool.free))
    )


def _within(values: Any, low: int, end: Any) -> bool:
    return bool(np.all((values >= low) & (values < end)))
