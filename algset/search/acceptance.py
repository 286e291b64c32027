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
_REPAIRS = 4


def accept(state: State, move: Move) -> bool:
    """Take a move if it lowers the cost and leaves the components irreducible and irredundant.

    A move that would break a constraint is repaired and tried again. A reducible component has no finite cost, so its
    pieces always replace it.
    """
    mixture = state.mixture
    if not all(component in mixture.masses for component in move.removed) or not state.prior.permits(state, move):
        return False
    move = _displacing(mixture, move)
    for _ in range(_REPAIRS):
        trial, converged = refitted_near(mixture, move)
        better = trial.gain > MARGIN or _is_demanded(state, trial)
        _log.debug("%s -> %s: %.0f%s", trial.removed, trial.added, trial.gain, "" if better else " refused")
        if not better or not (trial.added or trial.removed):
            return False
        if (repaired := _repaired(state, trial)) is None:
            mixture.apply(trial)
            state.succeed(trial.removed, trial.added)
            state.converged.update(trial.added if converged else ())
            # The background follows a large change at once, or the next move would be credited with that.
            mixture.settle_background(40 * len(trial.rows) // len(state.cloud))
            return True
        move = repaired
    return False


def refitted_near(mixture: Mixture, move: Move) -> tuple[Trial, bool]:
    """The trial of a move after EM on what it adds and on the neighbours that it disturbs; and if EM has converged."""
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
        added = [new for component, own in shares.items() if (new := refitted(component, own))]
        if not shares:
            break
        before, after_step = trial.gain, mixture.trial([*trial.removed, *disturbed], added)
        trial = after_step if after_step.gain > before else trial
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


def _displacing(mixture: Mixture, move: Move) -> Move:
    """EM cannot choose between sets that share points. So one that shares many with a new set is fitted to the rest."""
    removed, added, cloud = list(move.removed), list(move.added), mixture.cloud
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
    """The move with a redundant component left out, or a reducible one in pieces; None if it breaks no constraint."""
    # The prior is to judge the factors of an exact product, and not the product.
    divided = _in_pieces(state, trial, [c for c in trial.added if c.exact and c.system.codimension == 1])
    if divided:
        return divided
    kept = state.prior.permitted(state, trial.added)
    if len(kept) < len(trial.added):
        state.ruled_out += [component for component in trial.added if component not in kept]
        return Move(trial.removed, kept)
    if pair := redundant(trial.added, trial.neighbours):
        _log.debug("redundant: %s in %s", *pair)
        part, whole = pair
        if whole not in trial.added:
            return Move(trial.removed, [component for component in trial.added if component is not part])
        both = build_component(state.cloud, whole.model, np.union1d(whole.members, part.members)) or whole
        added = [both, *(component for component in trial.added if component not in pair)]
        return Move([*trial.removed, *([] if part in trial.added else [part])], added)
    return _in_pieces(state, trial, trial.added)


def _in_pieces(state: State, trial: Trial, suspects: Sequence[Component]) -> Move | None:
    for whole in suspects:
        if state.is_new("irreducible", whole) and (pieces := pieces_of(state, whole, trial.removed)):
            _log.debug("reducible: %s", whole)
            return Move(trial.removed, [*(component for component in trial.added if component is not whole), *pieces])
    return None
