"""Outside learners that the command line names as `module:factory`."""

import inspect
import pkgutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from driftvote.errors import DriftvoteError
from driftvote.models.ensemble import VoteSettings
from driftvote.models.outside import AbstainingEnsemble, OutsideModel
from driftvote.records.schema import Schema


@dataclass(frozen=True)
class Factory:
    """A class or function that gives a River, scikit-learn or scikit-multiflow classifier."""

    name: str
    seed: int
    arguments: dict[str, Any]

    def start(self, schema: Schema) -> OutsideModel:
        learner = self._make()
        if isinstance(learner, AbstainingEnsemble):
            return OutsideModel(learner.learners, learner, schema)
        return OutsideModel([learner], VoteSettings(), schema)

    def _make(self) -> Any:
        sys.path.append(str(Path.cwd()))  # last, so that no file there shadows a library
        try:
            factory = pkgutil.resolve_name(self.name)
            takes = inspect.signature(factory).parameters
            seeds = {key: self.seed for key in ("seed", "random_state") if key in takes}
            return factory(**seeds | self.arguments)
        except Exception as error:
            raise DriftvoteError(
                f"{self.name} gave no classifier: {type(error).__name__}: {error}"
            ) from error
