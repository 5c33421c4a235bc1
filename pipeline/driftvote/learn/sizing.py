"""How much room a learner has, needs and uses. Python decides this between compiled calls."""

from driftvote.learn.members.leaves import TALLY_BYTES
from driftvote.learn.members.trees import NODE_BYTES
from driftvote.learn.pool import Pool
from driftvote.learn.state import Shape
from driftvote.learn.step import Learner

_FIRST_SLOTS = 64


def with_room(learner: Learner, shape: Shape, classes: int, categories: int) -> Shape:
    """A shape with room for these classes and categories, and for at least one more record."""
    needs = learner.members.trees.most_taken(classes)
    grown = {
        axis: 2 * len(pool.free) + need + _FIRST_SLOTS
        for (axis, pool), need in zip(_pools(learner).items(), needs, strict=True)
        if pool.spare() < need
    }
    for axis, count in (("classes", classes), ("categories", categories)):
        if count > getattr(shape, axis):
            grown[axis] = count + count // 4
    return shape._replace(**grown)


def without_spare_room(learner: Learner, shape: Shape) -> Shape:
    seen = learner.record.seen
    touched = {axis: int(pool.counts.touched) for axis, pool in _pools(learner).items()}
    return shape._replace(classes=int(seen.classes), categories=int(seen.categories), **touched)


def bytes_in_use(learner: Learner) -> int:
    """In the pools, by all the members."""
    trees = learner.members.trees
    return int(sum(trees.bytes_used(tree, learner.record) for tree in range(len(trees.trees))))


def least_budget(learner: Learner) -> int:
    """Enough for each member to hold one leaf with two classes."""
    trees = learner.members.trees
    leaf = NODE_BYTES + 2 * (TALLY_BYTES + trees.leaves.profiles.bytes_each(learner.record))
    return int(len(trees.trees) * leaf)


def _pools(learner: Learner) -> dict[str, Pool]:
    trees = learner.members.trees
    return {
        "nodes": trees.node_pool,
        "tallies": trees.leaves.tally_pool,
        "profiles": trees.leaves.profiles.pool,
    }
