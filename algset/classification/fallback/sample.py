"""The training rows that the fallback learns from, in units in which their distances mean something."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn.utils.extmath import randomized_svd

from ...polynomials.arrays import Floats, Integers, Mask

# Of the labelled rows, and again of the others. It bounds the time of a fit.
_MOST_ROWS = 4000
_FOLDS = 5
# Columns get units of their own if, as given, fewer than this share of them count in a distance.
_LEAST_SHARE_OF_COLUMNS = 0.6
# Squared distances must not overflow.
_FARTHEST = 1e30
# The classes' shares are estimated in this many principal axes, with coordinates clipped at this size.
_AXES_FOR_SHARES, _WILD = 10, 5.0


@dataclass(frozen=True, eq=False)
class Sample:
    """Some training ``rows``, as ``points`` of total variance one, with their classes' ``codes``, −1 for none.

    ``folds`` numbers the fold in which each label is held out. It is −1 for a class's only label, and for no label.
    ``shares`` estimates how common each class is, which need not be how common its labels are.
    """

    rows: Integers
    points: Floats
    codes: Integers
    folds: Integers
    centre: Floats
    units: Floats
    shares: Floats

    @classmethod
    def draw(cls, points: Floats, codes: Integers, rng: np.random.Generator) -> Self:
        """Draw from the training points and their classes' numbers. Every class keeps its share of the labels."""
        shuffled = rng.permutation(len(codes))
        by_class = shuffled[np.argsort(codes[shuffled], kind="stable")]
        unlabelled, labelled = np.split(by_class, [int(np.sum(codes < 0))])
        counts = np.bincount(codes[labelled])
        ranks = np.arange(len(labelled)) - np.repeat(np.cumsum(counts) - counts, counts)
        # The same share of every class, rounded up.
        labelled = labelled[ranks < counts[codes[labelled]] * _MOST_ROWS / len(labelled)]
        rows, folds = np.r_[labelled, unlabelled[:_MOST_ROWS]], np.arange(len(labelled)) % _FOLDS
        folds[np.bincount(codes[labelled])[codes[labelled]] < 2] = -1
        centre, units = _centre_and_units(points[rows])
        folds = np.pad(folds, (0, len(rows) - len(folds)), constant_values=-1)
        scaled = _scaled(points[rows], centre, units)
        return cls(rows, scaled, codes[rows], folds, centre, units, _class_shares(scaled, codes[rows]))

    @property
    def labels(self) -> Floats:
        """The (rows, classes) indicators, all zero in a row without a label."""
        return (self.codes[:, None] == np.arange(self.codes.max() + 1)).astype(float)

    @property
    def weights(self) -> Floats:
        """How much each row's label counts, so that the labels have the classes' ``shares``; zero for no label."""
        labels = self.labels
        return labels @ (self.shares / labels.sum(axis=0)) * labels.sum()

    @property
    def tested(self) -> Mask:
        """The rows whose labels are held out in some fold."""
        return self.folds >= 0

    def each_fold(self) -> list[Mask]:
        """Return the rows of each fold."""
        return [self.folds == fold for fold in np.unique(self.folds[self.tested])]

    def scaled(self, points: Floats) -> Floats:
        """Return the user's points in the sample's coordinates."""
        return _scaled(points, self.centre, self.units)


def _class_shares(points: Floats, codes: Integers) -> Floats:
    """Estimate the share of each class among the rows.

    Labels that were drawn at random have the classes' shares, but those that a person chose need not. The mean of
    the unlabelled rows is the mean of the classes' means under the true shares. So candidates between the labels' own
    shares and equal ones are averaged, each by the likelihood of that mean, in whitened principal axes.
    """
    counts, unlabelled = np.bincount(codes[codes >= 0]), codes < 0
    own = counts / counts.sum()
    if not unlabelled.any() or np.ptp(counts) == 0:
        return own
    clipped = np.clip(points, -_WILD, _WILD)
    axes, sizes, _ = randomized_svd(clipped - clipped.mean(axis=0), _AXES_FOR_SHARES, random_state=0)
    whitened = axes[:, sizes > 1e-7 * sizes[0]] * np.sqrt(len(points))
    means = np.array([whitened[codes == code].mean(axis=0) for code in range(len(counts))])
    candidates = np.linspace(own, 1 / len(counts), 21)
    squares = ((candidates @ means - whitened[unlabelled].mean(axis=0)) ** 2).sum(axis=1)
    variances = candidates**2 @ (1 / counts) + 1 / unlabelled.sum()
    chances = softmax(-squares / (2 * variances) - whitened.shape[1] / 2 * np.log(variances))
    return (counts + unlabelled.sum() * (chances @ candidates)) / len(codes)


def _scaled(points: Floats, centre: Floats, units: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return np.clip((points - centre) / units, -_FARTHEST, _FARTHEST)


def _centre_and_units(points: Floats) -> tuple[Floats, Floats]:
    """Return the centre and the unit of each column.

    The columns share one unit, as pixels or coordinates need, unless a few would outweigh the rest. Then each is
    divided by its range. The extreme hundredth at each end is clipped, so that a wild value sets no unit.
    """
    low, centre, high = np.quantile(points, [0.01, 0.5, 0.99], axis=0, method="nearest")
    ranges = np.where(high > low, high - low, np.ptp(points, axis=0))
    if not ranges.any():
        return centre, np.ones(len(centre))
    ranges[ranges == 0] = ranges.max()
    # A column of two values has twice the spread of a bell curve with its range.
    ranges[np.all((points == low) | (points == high), axis=0)] *= 2
    own = np.clip((points - centre) / ranges, -1, 1).var(axis=0)
    common = own * (ranges / ranges.max()) ** 2
    if _effective_count(common) < _LEAST_SHARE_OF_COLUMNS * _effective_count(own):
        return centre, ranges * np.sqrt(own.sum())
    return centre, np.full(len(centre), ranges.max() * np.sqrt(common.sum()))


def _effective_count(variances: Floats) -> float:
    return float(variances.sum() ** 2 / (variances @ variances))
