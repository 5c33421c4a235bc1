"""MOA's and River's counterparts of our models, at our default settings."""

from collections.abc import Callable
from typing import Any

from river import drift, ensemble, forest, naive_bayes, tree

MOA_LEARNERS = {
    "auto": "meta.AdaptiveRandomForest -s 10",  # the nearest thing
    "naive-bayes": "bayes.NaiveBayes",
    "hoeffding-tree": "trees.HoeffdingTree",
    "adaptive-tree": "trees.HoeffdingAdaptiveTree",
    "online-bagging": "meta.OzaBagAdwin -s 10",
    "leveraging-bagging": "meta.LeveragingBag -s 10",
    "online-boosting": "meta.OzaBoostAdwin -s 10",
    "arf": "meta.AdaptiveRandomForest -s 10",
    "srp": "meta.StreamingRandomPatches -s 10",
    "dwm": "meta.DynamicWeightedMajority -e 10",
    # Ours needs no cross-validation, so MOA's gets the fewest folds, not its usual ten.
    "awe": "meta.AccuracyWeightedEnsemble -n 10 -r 10 -f 2",
}


def river_model(name: str, nominal: list[str]) -> Any:
    """None if River has no such model for these features."""

    def hoeffding(**settings: Any) -> Any:
        return tree.HoeffdingTreeClassifier(nominal_attributes=nominal, **settings)

    makers: dict[str, Callable[[], Any]] = {
        "naive-bayes": lambda: None if nominal else naive_bayes.GaussianNB(),
        "hoeffding-tree": hoeffding,
        "adaptive-tree": lambda: tree.HoeffdingAdaptiveTreeClassifier(
            nominal_attributes=nominal, bootstrap_sampling=False, seed=1
        ),
        "online-bagging": lambda: ensemble.ADWINBaggingClassifier(hoeffding(), 10, seed=1),
        "leveraging-bagging": lambda: ensemble.LeveragingBaggingClassifier(hoeffding(), 10, seed=1),
        "online-boosting": lambda: ensemble.ADWINBoostingClassifier(hoeffding(), 10, seed=1),
        "arf": lambda: forest.ARFClassifier(
            max_features=0.6,
            nominal_attributes=nominal,
            drift_detector=drift.ADWIN(0.001),
            warning_detector=drift.ADWIN(0.01),
            seed=1,
        ),
        "srp": lambda: ensemble.SRPClassifier(hoeffding(grace_period=50, delta=0.01), seed=1),
    }
    return makers[name]() if name in makers else None
