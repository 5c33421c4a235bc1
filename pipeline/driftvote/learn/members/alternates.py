"""The adaptive Hoeffding tree (Bifet and Gavaldà, 2009).

Each branch watches the errors of its subtree. When they rise it grows an alternate, which replaces
the subtree if it proves better.
"""

import math

from driftvote.learn.compiling import inner, rarely
from driftvote.learn.members.nodes import Branch
from driftvote.learn.members.trees import MOST_ALTERNATES, Trees
from driftvote.learn.record import Record
from driftvote.learn.state import NONE

LEAST_COMPARED = 300  # records, in both windows
_DOUBT = math.log(2 / 0.05)


@inner
@rarely
def adapt(trees: Trees, tree: int, record: Record, weight: float, error: float) -> int:
    """Walk the record's path again, after its leaf has learned it. Returns the alarms raised."""
    nodes = trees.nodes
    parent, index, tended, alarms = NONE, trees.trees[tree].root, 0, 0
    while index != trees.visits[tree].node and tended < MOST_ALTERNATES:
        branch = nodes.branches[index]
        if branch.watch == NONE:
            if trees.may_grow(tree, True):
                nodes.add_watch(branch)
            break
        rises = nodes.watches.rises(branch.watch, error)
        if branch.alternate != NONE:
            tended += 1
            lead = _train_alternate(trees, branch, record, weight)
            if lead != 0:
                alternate, branch.alternate = branch.alternate, NONE
                if lead > 0:
                    _graft(trees, parent, index, alternate)
                nodes.release(index if lead > 0 else alternate, trees.leaves)
                break
        elif rises and trees.may_grow(tree, True):
            tended += 1
            alarms += 1
            branch.alternate = trees.add_leaf(tree, index)
            nodes.add_watch(nodes.branches[branch.alternate])
        parent, index = index, nodes.child(nodes.tests[index], record)
    return alarms


@inner
def _train_alternate(trees: Trees, branch: Branch, record: Record, weight: float) -> int:
    """Returns 1 if the alternate is now surely better than the subtree, -1 if worse, else 0."""
    visit, watches = trees.visits[len(trees.trees)], trees.nodes.watches
    state, rival = trees.trees[branch.tree], trees.nodes.branches[branch.alternate].watch
    choice = trees.visit(state, branch.alternate, visit, record, trees.alternate_supports)
    watches.rises(rival, 0.0 if choice == record.seen.label else 1.0)
    trees.learn(branch.tree, visit, record, weight)
    old_width, new_width = watches.windows[branch.watch].width, watches.windows[rival].width
    if min(old_width, new_width) <= LEAST_COMPARED:
        return 0
    old, new = watches.mean(branch.watch), watches.mean(rival)
    bound = math.sqrt(2 * old * (1 - old) * _DOUBT * (1 / old_width + 1 / new_width))
    return (old - new > bound) - (new - old > bound)


@inner
def _graft(trees: Trees, parent: int, old: int, new: int) -> None:
    if parent == NONE:
        trees.trees[trees.nodes.branches[old].tree].root = new
    elif trees.nodes.tests[parent].left == old:
        trees.nodes.tests[parent].left = new
    else:
        trees.nodes.tests[parent].right = new
