"""The nodes of all trees: how a record walks them, and how they are taken and given back."""

import math
from typing import NamedTuple

import numpy as np

from driftvote.learn.compiling import compiled_methods, rarely
from driftvote.learn.drift.adwin import WINDOW_BYTES, Adwins, new_adwins
from driftvote.learn.members.leaves import TALLY_BYTES, Leaf, Leaves, Usage
from driftvote.learn.pool import Pool, new_pool
from driftvote.learn.record import Record
from driftvote.learn.state import NONE, Floats, Ints, Rows, Scratch, Shape, layout, rows

_WATCH_DELTA = 0.002


class Node:
    feature: int  # NONE in a leaf
    value: float  # a threshold, or a category
    group: int  # or the bits of several categories
    left: int
    right: int
    nominal: bool
    missing_goes_left: bool


class Branch:
    """What a walk does not need, kept apart so that more nodes fit the processor's cache."""

    tree: int  # NONE once released
    merit: float  # the bits that the split gained, times the weight that it saw
    watch: int  # in an adaptive tree, the window of this subtree's errors
    alternate: int  # and a subtree that is growing to replace it


NODE_BYTES = sum(layout(part).itemsize for part in (Node, Branch, Leaf)) + 8
WATCH_BYTES = WINDOW_BYTES + 8


@compiled_methods
class Nodes(NamedTuple):
    pool: Pool
    tests: Rows[Node]
    branches: Rows[Branch]
    leaves: Rows[Leaf]
    watch_pool: Pool
    watches: Adwins
    usage: Rows[Usage]  # by tree
    merits: Floats  # by tree and feature, summed over the branches
    to_release: Scratch[Ints]

    def child(self, node: Node, record: Record) -> int:
        if node.nominal:
            category = record.categories[node.feature]
            goes_left = category == node.value
            if node.group != 0 and category != NONE:
                goes_left = record.bit_of(category) & node.group != 0
        else:
            number = record.numbers[node.feature]
            goes_left = (number <= node.value) | (node.missing_goes_left & math.isnan(number))
        return node.left if goes_left else node.right

    def descend(self, index: int, record: Record) -> int:
        while self.tests[index].feature != NONE:
            index = self.child(self.tests[index], record)
        return index

    def take(self, tree: int) -> int:
        index = self.pool.take()
        branch = self.branches[index]
        branch.tree, branch.watch, branch.alternate = tree, NONE, NONE
        self.tests[index].feature = NONE
        self.usage[tree].nodes += 1
        return index

    def add_watch(self, branch: Branch) -> None:
        branch.watch = self.watch_pool.take()
        self.watches.reset(branch.watch)
        self.usage[branch.tree].watches += 1

    def credit(self, index: int, merit: float) -> None:
        """Nominal features have the last columns, from the end backwards."""
        node = self.tests[index]
        column = self.merits.shape[1] - 1 - node.feature if node.nominal else node.feature
        self.merits[self.branches[index].tree, column] += merit

    def structure_bytes(self, tree: int) -> int:
        usage = self.usage[tree]
        return usage.nodes * NODE_BYTES + usage.tallies * TALLY_BYTES + usage.watches * WATCH_BYTES

    @rarely
    def release(self, root: int, leaves: Leaves) -> None:
        """Give back a subtree, with its alternates."""
        stack, waiting = self.to_release, 1
        stack[0] = root
        while waiting > 0:
            waiting -= 1
            index = stack[waiting]
            node, branch = self.tests[index], self.branches[index]
            usage = self.usage[branch.tree]
            if node.feature != NONE:
                self.credit(index, -branch.merit)
                stack[waiting], stack[waiting + 1] = node.left, node.right
                waiting += 2
            if branch.alternate != NONE:
                stack[waiting] = branch.alternate
                waiting += 1
            if branch.watch != NONE:
                self.watch_pool.give_back(branch.watch)
                usage.watches -= 1
            leaves.release(self.leaves[index], usage)
            self.pool.give_back(index)
            usage.nodes -= 1
            branch.tree = NONE


def merit_by_feature(nodes: Nodes, shape: Shape) -> Floats:
    """Over all the trees, numeric features first. A released split may leave a trace."""
    merits = nodes.merits.sum(axis=0)
    in_order = np.append(merits[: shape.numeric], merits[shape.numeric :][::-1])
    return np.where(in_order > 1e-6, in_order, 0.0)


def new_nodes(trees: int, shape: Shape) -> Nodes:
    return Nodes(
        pool=new_pool(shape.nodes),
        tests=rows(Node, shape.nodes),
        branches=rows(Branch, shape.nodes),
        leaves=rows(Leaf, shape.nodes),
        watch_pool=new_pool(shape.watches),
        watches=new_adwins(shape.watches, _WATCH_DELTA),
        usage=rows(Usage, trees),
        merits=np.zeros((trees, shape.numeric + shape.nominal)),
        to_release=np.zeros(shape.nodes, np.int64),
    )
