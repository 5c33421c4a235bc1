"""How much room a learner has, needs and uses. Python decides this between compiled calls."""

from driftvote.learn.members.leaves import TALLY_BYTES
from driftvote.learn.members.nodes import NODE_BYTES, WATCH_BYTES
from driftvote.learn.members.perceptrons import Perceptrons, row_bytes
from driftvote.learn.pool import Pool
from driftvote.learn.state import Shape, named_arrays
from driftvote.learn.step import Learner
from driftvote.learn.voting.stack import Stack

_FIRST_SLOTS = {"nodes": 256, "tallies": 512, "profiles": 64, "watches": 16}


def with_room(learner: Learner, shape: Shape, classes: int, categories: int) -> Shape:
    """A shape with room for these classes and categories, and for at least one more record."""
    needs = learner.members.trees.most_taken(classes)
    pools = dict(zip(_FIRST_SLOTS, zip(_pools(learner), needs, strict=True), strict=True))
    grown = {}
    if any(pool.spare() < need for pool, need in pools.values()):
        # Growing copies everything, so pools that would be next grow now too.
        grown = {
            axis: 2 * len(pool.free) + need + _FIRST_SLOTS[axis]
            for axis, (pool, need) in pools.items()
            if pool.spare() < need + len(pool.free) // 4
        }
    for axis, count in (("classes", classes), ("categories", categories)):
        if count > getattr(shape, axis):
            grown[axis] = count + count // 4
    return shape._replace(**grown)


def without_spare_room(learner: Learner, shape: Shape) -> Shape:
    seen = learner.record.seen
    touched = [int(pool.counts.touched) for pool in _pools(learner)]
    slots = dict(zip(_FIRST_SLOTS, touched, strict=True))
    return shape._replace(classes=int(seen.classes), categories=int(seen.categories), **slots)


def fixed_bytes(empty: Learner) -> int:
    return sum(array.nbytes for _, array in named_arrays(empty))


def bytes_in_use(learner: Learner) -> int:
    """By all the members, beyond the fixed bytes."""
    slot_bytes = NODE_BYTES, TALLY_BYTES, _profile_bytes(learner), WATCH_BYTES
    taken = (pool.counts.touched - pool.counts.returned for pool in _pools(learner))
    used = sum(size * count for size, count in zip(slot_bytes, taken, strict=True))
    if isinstance(learner.vote, Stack):
        used += learner.vote.perceptron.bytes_in_use()
    return int(used) + learner.members.others.bytes_in_use()


def least_budget(learner: Learner) -> int:
    """Enough for each member to tell two classes apart."""
    members = learner.members
    if members.has_trees():
        leaves = members.seats * (NODE_BYTES + 2 * (TALLY_BYTES + _profile_bytes(learner)))
        return 2 * leaves if isinstance(learner.vote, Stack) else leaves
    if isinstance(members.others, Perceptrons):
        return members.seats * row_bytes(members.others.rules) * (len(learner.record.numbers) + 5)
    return 0


def _profile_bytes(learner: Learner) -> int:
    return int(learner.members.trees.leaves.profiles.bytes_each(learner.record))


def _pools(learner: Learner) -> tuple[Pool, ...]:
    """In the order of `_FIRST_SLOTS`."""
    nodes, leaves = learner.members.trees.nodes, learner.members.trees.leaves
    return nodes.pool, leaves.tally_pool, leaves.profiles.pool, nodes.watch_pool
