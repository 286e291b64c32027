"""The union ERM beside an enumeration of all unions, on a grid of lines: python benchmarks/union_erm.py"""

import time

import numpy as np
from sympy.abc import x, y

from algset import AlgebraicSet, union_erm

POINTS, MOST_ENUMERATED = 1000, 20


def enumerated(points: np.ndarray, labels: np.ndarray, side: int) -> int:
    """The fewest errors of any union, with each union and each point's two lines as bits."""
    unions, errors = np.arange(4**side), np.zeros(4**side, int)
    for (a, b), label in zip(points, labels, strict=True):
        errors += (unions & (1 << a | 1 << side + b) > 0) != (label > 0)
    return errors.min()


def main() -> None:
    print(f"| lines | wrong labels | errors | CPU seconds | by enumeration |\n{'|---' * 5}|")
    for side in (10, 100):
        for flips in (0, 0.1):
            rng, lines = np.random.default_rng(0), [AlgebraicSet([v - i], (x, y)) for v in (x, y) for i in range(side)]
            truth, points = rng.random((2, side)) < 0.3, rng.integers(side, size=(POINTS, 2))
            positive = truth[0, points[:, 0]] | truth[1, points[:, 1]]
            labels = np.where(positive ^ (rng.random(POINTS) < flips), 1, -1)
            start = time.process_time()
            errors = union_erm(lines, points, labels).errors
            middle, peer = time.process_time(), "out of reach"
            if len(lines) <= MOST_ENUMERATED:
                if enumerated(points, labels, side) != errors:
                    raise SystemExit("The ERM missed the minimum.")
                peer = f"{time.process_time() - middle:.2f}"
            print(f"| {len(lines)} | {flips:.0%} | {errors} | {middle - start:.2f} | {peer} |")


if __name__ == "__main__":
    main()
