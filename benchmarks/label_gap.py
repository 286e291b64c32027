"""The gap between supervised learning and the union ERM on the hard family: python benchmarks/label_gap.py"""

from math import isqrt

import numpy as np
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from algset import union_erm
from algset.theory import HardFamily, label_count, lower_bound, supervised_errors

BALLS = (8, 16, 32, 64, 128)
EPSILON, DELTA = 0.1, 0.05
TRIALS, TESTS = 50, 50
CLASSIFIERS = {
    "1-NN": KNeighborsClassifier(1),
    "tree": DecisionTreeClassifier(random_state=0),
    # The kernel is (1 + ⟨x, x′⟩)⁸ with a unit diagonal. Without that, the solver can take minutes on a few points.
    "SVM, degree 8": make_pipeline(
        StandardScaler(), PolynomialFeatures(1), Normalizer(), SVC(kernel="poly", degree=8, gamma=1, C=100)
    ),
}


def erm_errors(balls: int, counts: list[int]) -> np.ndarray:
    """The (counts, trials) test errors of the ERM on the two true curves, in exact arithmetic."""
    family, rng, errors = HardFamily(balls), np.random.default_rng(0), []
    for _ in range(TRIALS):
        member = family.member(random_state=rng)
        points, labels = member.sample(TESTS, rng)
        unions = (union_erm(member.curves, *member.sample(count, rng)) for count in counts)
        errors.append([np.mean(union.predict(points) != labels) for union in unions])
    return np.transpose(errors)


def main() -> None:
    enough = label_count(2, EPSILON, DELTA)
    print(f"| N | labels | lower bound | {' | '.join(CLASSIFIERS)} | union ERM | ERM's share of errors > {EPSILON} |")
    print("|---" * (5 + len(CLASSIFIERS)) + "|")
    for balls in BALLS:
        counts = [isqrt(balls), enough]
        for count, erm in zip(counts, erm_errors(balls, counts), strict=True):
            bound = lower_bound(balls, count)
            means = [
                supervised_errors(c, balls, count, trials=TRIALS, tests=TESTS).mean() for c in CLASSIFIERS.values()
            ]
            failures = np.mean(erm > EPSILON)
            print(f"| {balls} | {count} |", *(f"{x:.3f} |" for x in (bound, *means, erm.mean(), failures)), flush=True)
            if min(means) < bound or (count == enough and failures > DELTA):
                raise SystemExit("The last row contradicts a theorem.")


if __name__ == "__main__":
    main()
