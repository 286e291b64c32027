"""The driver of Gauss–Newton iterations. Its callers linearise their problem, and it controls the steps."""

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")

# A step that does not lower the loss is shortened to each of these shares in turn.
_SHARES = (1, 0.3, 0.05)


class Linearisation(NamedTuple, Generic[T]):
    """A least-squares problem about one estimate.

    ``moved`` gives the estimate at some share of the step, and its loss. The iteration ends after a step that saves
    less than the share ``least_gain`` of the present ``loss``.
    """

    loss: float
    moved: Callable[[float], tuple[T, float]]
    least_gain: float


def gauss_newton(
    estimate: T, linearise: Callable[[T], Linearisation[T] | None], steps: int, attempts: int = len(_SHARES)
) -> T:
    """Return the estimate after at most ``steps`` steps, each of which is tried at up to ``attempts`` lengths.

    The iteration also ends where ``linearise`` returns None, or where no length of the step lowers the loss.
    """
    for _ in range(steps):
        problem = linearise(estimate)
        if problem is None:
            break
        trials = (problem.moved(share) for share in _SHARES[:attempts])
        # A loss that is the same but for rounding still counts, so that an exact fit can gain its last digits.
        better = next((trial for trial in trials if trial[1] < problem.loss * (1 + 1e-6)), None)
        if better is None:
            break
        estimate, loss = better
        if problem.loss - loss <= problem.least_gain * problem.loss:
            break
    return estimate
