"""Checks the indexes in a loaded state, because compiled code follows them blindly."""

from typing import Any

import numpy as np

from driftvote.learn.drift.adwin import CHECK_EVERY, MOST_KEPT, Adwins
from driftvote.learn.ensembles.ddcw import Ddcw
from driftvote.learn.ensembles.trials import Trials
from driftvote.learn.members.neighbours import Neighbours
from driftvote.learn.members.perceptrons import Perceptrons
from driftvote.learn.members.sequence import Sequence
from driftvote.learn.members.trees import Trees
from driftvote.learn.period import Period
from driftvote.learn.pool import Pool
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Ints, Shape, columns, named_arrays
from driftvote.learn.step import Learner
from driftvote.learn.voting.competence import Competence


def is_sound(learner: Learner, shape: Shape) -> bool:
    """The shape must have no spare room."""

    def check(state: Any) -> bool:
        parts_are_sound = all(check(part) for part in state if isinstance(part, tuple))
        return parts_are_sound and _part_is_sound(state, learner, shape)

    flags = (array for _, array in named_arrays(learner) if array.dtype == bool)
    return all(_within(flag.view(np.uint8), 0, 2) for flag in flags) and check(learner)


def _part_is_sound(state: Any, learner: Learner, shape: Shape) -> bool:
    match state:
        case Record():
            seen = state.seen
            return (
                (seen.classes, seen.categories) == (shape.classes, shape.categories)
                and 0 <= seen.label < max(shape.classes, 1)
                and _within(state.feature_of, 0, shape.nominal)
            )
        case Trees():
            return _trees_are_sound(state, shape)
        case Adwins():
            windows = columns(state.windows)
            return _within(windows.unchecked, 0, CHECK_EVERY) and _within(
                windows.buckets, windows.unchecked, windows.unchecked + MOST_KEPT + 1
            )
        case Perceptrons():
            wiring = columns(state.wiring)
            return _within(wiring.inputs, 0, state.inputs.weights.shape[1] + 1) and _within(
                wiring.outputs, 0, state.outputs.weights.shape[1] + 1
            )
        case Competence():
            return 0 <= state.leader.lane < len(state.steps)
        case Neighbours():
            ring, window = state.ring, len(state.labels)
            are_known = _within(state.labels, 0, max(shape.classes, 1))
            return are_known and 0 <= ring.next < window and 0 <= ring.kept <= window
        case Sequence():
            return 0 <= state.last.label < max(shape.classes, 1)
        case Period():
            return 0 <= state.clock.done < state.length
        case Trials():
            return 0 <= state.candidate.seat < len(state.scores)
        case Ddcw():
            experts = columns(state.experts)
            return (
                state.standing.classes == shape.classes
                and experts.seated.sum() == learner.members.report.members
                and not experts.age[~experts.seated].any()
            )
    return True


def _trees_are_sound(trees: Trees, shape: Shape) -> bool:
    roots, nodes = columns(trees.trees), trees.nodes
    tests, branches, leaves = map(columns, (nodes.tests, nodes.branches, nodes.leaves))
    tallies = columns(trees.leaves.tallies)
    is_live = branches.tree != NONE
    live, splits = branches[is_live], tests[is_live & (tests.feature != NONE)]
    live_tallies = tallies[~np.isin(np.arange(len(tallies)), _free(trees.leaves.tally_pool))]
    alternates = _set(live.alternate)
    return (
        _within(branches.tree, NONE, len(roots))
        and _within(splits.feature, 0, np.where(splits.nominal, shape.nominal, shape.numeric))
        and _within(leaves.majority, NONE, shape.classes)
        and _within(tallies.label, 0, shape.classes)
        and np.array_equal(np.flatnonzero(~is_live), np.sort(_free(nodes.pool)))
        and _each_once(nodes.pool, roots.root[roots.planted], splits.left, splits.right, alternates)
        and _each_once(nodes.watch_pool, _set(live.watch))
        and _within(branches.watch[alternates], 0, shape.watches)
        and _within(live.watch[live.alternate != NONE], 0, shape.watches)
        and _each_once(trees.leaves.tally_pool, _set(leaves.first_tally), _set(live_tallies.next))
        and _each_once(trees.leaves.profiles.pool, _set(tallies.profile))
    )


def _set(links: Ints) -> Ints:
    return np.asarray(links[links != NONE])


def _free(pool: Pool) -> Ints:
    return pool.free[: pool.counts.returned]


def _each_once(pool: Pool, *links: Ints) -> bool:
    """Every slot is free or has one link to it, so no walk can loop or leave the pool."""
    slots = np.sort(np.concatenate([_free(pool), *links]))
    return 0 <= pool.counts.returned <= pool.counts.touched == len(pool.free) and np.array_equal(
        slots, np.arange(len(pool.free))
    )


def _within(values: Any, low: Any, end: Any) -> bool:
    return bool(np.all((values >= low) & (values < end)))
