"""The one place where a move is taken or refused."""

import logging
from collections.abc import Sequence

import numpy as np

from ..fitting.noise import EFFECT_SIZE
from ..mixture.component import Component, build_component, refitted
from ..mixture.objective import Mixture, Trial
from ..mixture.partition import best_component
from .irreducibility import are_pieces, pieces_of
from .irredundancy import are_one_set, redundant
from .state import Move, State
from .thresholds import DISPLACED, DISTURBED, EM_STEPS, HOPELESS, MARGIN, MOST, SETTLED

_log = logging.getLogger("algset")
# A move is tried at most this many times, with a repair after each try that breaks a constraint.
_REPAIRS = 4


def accept(state: State, move: Move) -> bool:
    """Apply a move if it lowers the cost and keeps the components irreducible and irredundant; return whether it did.

    A move that would break a constraint is repaired and tried again. A reducible component has no finite cost, so its
    pieces always replace it.
    """
    mixture = state.mixture
    if not all(component in mixture.masses for component in move.removed) or not state.prior.permits(state, move):
        return False
    move = _with_displaced_neighbours(mixture, move)
    for _ in range(_REPAIRS):
        trial, converged = refitted_near(mixture, move)
        better = trial.gain > MARGIN or _is_demanded(state, trial)
        _log.debug("%s -> %s: %.0f%s", trial.removed, trial.added, trial.gain, "" if better else " refused")
        if not better or not (trial.added or trial.removed):
            return False
        repaired = _repaired(state, trial)
        if repaired is None:
            mixture.apply(trial)
            state.succeed(trial.removed, trial.added)
            state.converged.update(trial.added if converged else ())
            # The background is refitted at once after a large change, or the next move would be credited with that
            # gain.
            mixture.settle_background(40 * len(trial.rows) // len(state.cloud))
            return True
        move = repaired
    return False


def refitted_near(mixture: Mixture, move: Move) -> tuple[Trial, bool]:
    """Return the trial of a move after a few steps of EM, and whether EM has converged. The mixture is not changed.

    EM refits the components that the move adds, and the neighbours that gain or lose many points by it. It stops as
    soon as the move clearly gains, or clearly will not.
    """
    trial, before = mixture.trial(*move), -np.inf
    if trial.gain < -HOPELESS * sum(map(len, move.added)) - 20 * MARGIN:
        return trial, False
    for _ in range(EM_STEPS):
        shares = {component: mixture.responsibilities(component, trial) for component in trial.added}
        disturbed = []
        for other in trial.neighbours:
            after = mixture.responsibilities(other, trial)
            if np.abs(after - mixture.responsibilities(other)).sum() > DISTURBED * len(other):
                shares[other] = after
                disturbed.append(other)
        if not shares:
            break
        refits = (refitted(component, own) for component, own in shares.items())
        added = [new for new in refits if new]
        before = trial.gain
        after_step = mixture.trial([*trial.removed, *disturbed], added)
        if after_step.gain > before:
            trial = after_step
        if trial.gain > MARGIN or trial.gain + EM_STEPS * (trial.gain - before) < MARGIN:
            break
    return trial, 0 < trial.gain - before < SETTLED * sum(map(len, trial.added))


def _is_demanded(state: State, trial: Trial) -> bool:
    """Return whether a constraint demands the change, though it raises the cost.

    That is so if it replaces a reducible component by its pieces, or two pieces of one set by that set. No region may
    be changed so more than a few times, or the loop might never end.
    """
    whole = next((c for c in trial.removed if len(trial.added) > 1 and are_pieces(c, trial.added)), None)
    if whole is None and len(trial.removed) > len(trial.added):
        whole = next((c for c in trial.added if are_one_set(trial.removed, c)), None)
    if whole is None:
        return False
    return any(
        state.is_new_region(f"demanded {n}", state.cloud.mask(whole.members), DISPLACED) for n in range(_REPAIRS)
    )


def _with_displaced_neighbours(mixture: Mixture, move: Move) -> Move:
    """Return the move, extended to replace each component that loses many of its members to a new one.

    EM cannot choose between sets that share points. So such a component is fitted afresh to the members that it keeps,
    or is dropped if they are few.
    """
    removed = list(move.removed)
    added = list(move.added)
    cloud = mixture.cloud
    new = [component for component in move.added if component not in move.removed]
    for other in mixture.touching(new):
        rivals = [component.members for component in new if component.noise < EFFECT_SIZE * other.noise]
        if other in removed or not rivals:
            continue
        rest = other.members[~cloud.mask(np.concatenate(rivals))[other.members]]
        if len(rest) < (1 - DISPLACED) * len(other):
            removed.append(other)
            if len(rest) > max((1 - MOST) * len(other), 5):
                added += filter(None, [best_component(cloud, rest, cloud.rules, other.model)])
    return Move(removed, added)


def _repaired(state: State, trial: Trial) -> Move | None:
    """Return a move that mends the first constraint that a trial breaks, or None if it breaks none.

    The move leaves out a component that is redundant or that the prior rules out, or it splits a reducible one.
    """
    # The prior is to judge the factors of an exact product, and not the product.
    divided = _in_pieces(state, trial, [c for c in trial.added if c.exact and c.system.codimension == 1])
    if divided:
        return divided
    kept = state.prior.permitted(state, trial.added)
    if len(kept) < len(trial.added):
        state.ruled_out += [component for component in trial.added if component not in kept]
        return Move(trial.removed, kept)
    pair = redundant(trial.added, trial.neighbours)
    if pair:
        _log.debug("redundant: %s in %s", *pair)
        part, whole = pair
        if whole not in trial.added:
            return Move(trial.removed, [component for component in trial.added if component is not part])
        both = build_component(state.cloud, whole.model, np.union1d(whole.members, part.members)) or whole
        added = [both, *(component for component in trial.added if component not in pair)]
        return Move([*trial.removed, *([] if part in trial.added else [part])], added)
    return _in_pieces(state, trial, trial.added)


def _in_pieces(state: State, trial: Trial, suspects: Sequence[Component]) -> Move | None:
    """Return the trial's move with the first reducible suspect replaced by its pieces, or None if none is reducible."""
    for whole in suspects:
        if not state.is_new("irreducible", whole):
            continue
        pieces = pieces_of(state, whole, trial.removed)
        if pieces:
            _log.debug("reducible: %s", whole)
            return Move(trial.removed, [*(component for component in trial.added if component is not whole), *pieces])
    return None
