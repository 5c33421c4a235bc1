"""What the members say of the record in hand."""

from typing import NamedTuple

from driftvote.learn.compiling import compiled_methods
from driftvote.learn.state import NONE, Floats, Ints


@compiled_methods
class Ballots(NamedTuple):
    supports: Floats  # by member and class
    choices: Ints  # NONE from a member that knows nothing
    weights: Floats

    def votes(self, member: int) -> bool:
        return bool(self.choices[member] != NONE and self.weights[member] > 0)
