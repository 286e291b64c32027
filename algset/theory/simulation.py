"""Any classifier against the hard family."""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.dummy import DummyClassifier

from ..polynomials.arrays import Floats
from .bounds import whole
from .family import HardFamily


def supervised_errors(
    classifier: Any, balls: int, labels: int, *, trials: int = 100, tests: int = 100, random_state: Any = 0
) -> Floats:
    """Measure a classifier's error on random members of the hard family, to compare with :func:`lower_bound`.

    The mean over members is at most the error on the worst, of which the bound speaks. Labels that are all alike
    predict their class, since many classifiers refuse them.

    Parameters
    ----------
    classifier : estimator
        A scikit-learn classifier, which is cloned for each trial and given the points as floats.
    balls : int
        The number of balls of the :class:`HardFamily`.
    labels : int
        The number of training points.
    trials : int, default=100
        The number of members to draw.
    tests : int, default=100
        The number of test points in each trial.
    random_state : int or Generator, default=0
        The seed.

    Returns
    -------
    ndarray of shape (trials,)
        The test error of each trial.

    Examples
    --------
    >>> from sklearn.svm import SVC
    >>> from algset.theory import lower_bound
    >>> bool(supervised_errors(SVC(), balls=16, labels=3, trials=20).mean() > lower_bound(16, 3))
    True
    """
    family, rng = HardFamily(balls), np.random.default_rng(random_state)
    count, errors = whole("labels", labels, 1) + whole("tests", tests, 1), []
    for _ in range(whole("trials", trials, 1)):
        exact, signs = family.member(random_state=rng).sample(count, rng)
        points = exact.astype(float)
        learner = clone(classifier) if np.ptp(signs[:labels]) else DummyClassifier()
        learner.fit(points[:labels], signs[:labels])
        errors.append(np.mean(learner.predict(points[labels:]) != signs[labels:]))
    return np.array(errors)
