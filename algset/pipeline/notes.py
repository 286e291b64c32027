"""Notes on a whole result: what was not found, and what its components together suggest."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..fitting.doubt import doubts
from ..fitting.neighbours import nearest, spread
from ..fitting.noise import gate
from ..mixture.seams import PARALLEL
from ..polynomials.arrays import Floats
from ..results.fitted_set import FittedSet
from ..results.interface import Model
from ..scans.passes import Curve, passes_note
from .job import FEWEST, Job

# Machined parts are designed with smooth joints between these shapes, so a joint of two of them says nothing.
_DESIGNED = frozenset({"point", "line", "plane", "circle", "sphere", "cylinder", "cone", "torus"})
# Joints, where one set ends and another goes on in its direction, are sought among this many components.
_MOST_SETS = 12
# This many points of each component are used for that.
_POINTS = 500
# The sizes of the neighbourhoods that are compared at a joint. The larger sees past a stretch where two pieces overlap.
_PATCHES = (16, 40)
# Two surfaces end at each other if their mean offsets from the border have a product below this. That of two half discs
# is −(2/π)², and that of whole discs is zero.
_OPPOSED = -0.2
# The same limit for curves. The product for two ends that meet is −1.
_OPPOSED_ENDS = -0.6
# A neighbour lies along a set if the squared cosine between its offset and the tangent space is above this.
_ALONG = 0.7
# The gap at a joint is at most about so many spacings of the points.
_GAP = 8
# A column is no more than noise if its spread is less than this many times the noise.
_ONLY_NOISE = 2.0
# A set is thick if its noise is above this share of the spread of its points.
_RIDGE = 0.1


def result_notes(job: Job, sets: Sequence[FittedSet], wanted: int | None) -> tuple[str, ...]:
    """Return the notes on a result with these sets. ``wanted`` is the number of components that the user gave."""
    if not sets:
        return _nothing_found(job)
    notes = (
        against_chance(sets, wanted) or _ridges(job, sets),
        _unrelated_columns(job, sets),
        _joints(sets),
        _passes(job, sets) or _slices(job, sets),
    )
    return tuple(filter(None, notes))


def _nothing_found(job: Job) -> tuple[str, ...]:
    """Return the notes that say why no component was found."""
    if len(job.sample) < FEWEST:
        return (f"There is too little data: structure needs {FEWEST} distinct points, not {len(job.sample)}.",)
    if job.rules.shapes:
        return (f"No {' or '.join(sorted(job.rules.shapes))} was found. Try other shapes, or none.",)
    if job.rules.dimension == 0:
        return ("No repeated rows or isolated clusters were found.",)
    return tuple(doubts(job.hull().system, job.inside, job.rules.floor, job.rules.degree))


def against_chance(sets: Sequence[FittedSet], wanted: int | None) -> str | None:
    """Return a note if the number of components is not the wanted one, or if some have negative evidence."""
    if wanted not in (None, len(sets)):
        return f"The points support {len(sets)} components, not the {wanted} that were asked for."
    weak = [index for index, fitted in enumerate(sets) if (fitted.evidence or 0) < 0]
    if not weak:
        return None
    which = f"Components {_listed(weak)} do" if len(weak) > 1 else f"Component {weak[0]} does"
    fewer = f"fewer than the {wanted} asked for" if wanted else "no such structure"
    return f"{which} not beat chance, so there may be {fewer}."


def _ridges(job: Job, sets: Sequence[FittedSet]) -> str | None:
    """Return a note on thick sets that hold few of the rows. Any lumpy cloud has such ridges."""
    if 2 * sum(fitted.count for fitted in sets) > job.drawn.eligible or job.noise:
        return None
    models = {index: Model(fitted) for index, fitted in enumerate(sets) if fitted.dimension}
    thick = [index for index, model in models.items() if model.noise > _RIDGE * model.points.std(axis=0).max()]
    if not thick:
        return None
    which = f"Components {_listed(thick)} are" if len(thick) > 1 else f"Component {thick[0]} is"
    return f"{which} thick, and most rows are outliers. That may only be where a lumpy cloud is dense."


def _unrelated_columns(job: Job, sets: Sequence[FittedSet]) -> str | None:
    """Return a note if the only component is a flat that says no more than that some columns vary little.

    Any table whose columns have very different spreads is such a flat, even if they are unrelated.
    """
    model, rules = Model(sets[0]), job.rules
    if len(sets) > 1 or model.system.rank or not model.system.dimension or job.noise or rules.shapes:
        return None
    narrow = model.points.std(axis=0) < _ONLY_NOISE * model.noise
    if rules.dimension or not narrow.any() or model.noise < 10 * rules.floor * job.chart.size:
        return None
    names = [name for name, is_narrow in zip(sets[0].columns, narrow, strict=True) if is_narrow]
    return (
        f"The flat says only that on it {_listed(names)} {'vary' if len(names) > 1 else 'varies'} far less than the "
        "other columns, which may simply be unrelated. If their units differ, give noise for each to test that."
    )


def _passes(job: Job, sets: Sequence[FittedSet]) -> str | None:
    """Return the note on curves in space that may be a probe's passes over one surface, unless the user gave a hint."""
    if len(job.units) != 3 or job.rules.dimension or job.rules.shapes:
        return None
    models = [(fitted.shape, Model(fitted)) for fitted in sets if fitted.dimension == 1]
    curves = [Curve(shape, model.system, model.points, model.noise) for shape, model in models]
    return passes_note(curves, beside_a_surface=any(fitted.dimension == 2 for fitted in sets))


def _slices(job: Job, sets: Sequence[FittedSet]) -> str | None:
    """Return a note if each component has one value of some column.

    A quantity that was set to a few values cuts one noisy set into slices, which are exact in that column.
    """
    if len(sets) < 3 or job.noise or job.rules.shapes or not all(fitted.dimension for fitted in sets):
        return None
    low, high = np.transpose([np.quantile(Model(each).points, [0.1, 0.9], axis=0) for each in sets], (1, 0, 2))
    for name, lows, highs in zip(sets[0].columns, low.T, high.T, strict=True):
        if (lows == highs).all() and len(set(lows)) > 2:
            return f"Each component has one value of {name}. If they are slices of one set, give dimension and noise."
    return None


def _joints(sets: Sequence[FittedSet]) -> str | None:
    """Return a note if some components join end to end.

    Polynomials can follow any smooth curve or surface piece by piece, whereas true components cross or keep apart.
    """
    kinds = {index: fitted.shape and fitted.shape.kind for index, fitted in enumerate(sets[:_MOST_SETS])}
    joined = [
        (one, other)
        for one, other in combinations(kinds, 2)
        if not {kinds[one], kinds[other]} <= _DESIGNED
        and any(_join(Model(sets[one]), Model(sets[other]), patch) for patch in _PATCHES)
    ]
    if not joined:
        return None
    indices = sorted({index for pair in joined for index in pair})
    whole = "curve" if sets[indices[0]].dimension == 1 else "surface"
    return (
        f"Components {_listed(indices)} join end to end, so they may be pieces of one {whole} that is not algebraic, "
        "or whose degree is above the bound."
    )


def _join(one: Model, other: Model, patch: int) -> bool:
    """Return whether two sets meet where each stops and the other goes on, judged on ``patch`` neighbours."""
    first, second = (each.points[spread(len(each.points), _POINTS)] for each in (one, other))
    if not 0 < one.system.dimension == other.system.dimension or min(len(first), len(second)) < patch:
        return False
    indices, squares = nearest(first, second, 1)
    closest = np.argsort(squares[:, 0])[: patch * (4 if one.system.dimension == 1 else 1)]
    borders = (first[closest] + second[indices[closest, 0]]) / 2
    reach = gate(one.system.codimension) * max(one.noise, other.noise)
    tangents = one.system.tangents(first[closest])
    ours, our_radii = _mean_offsets(borders, tangents, first, patch)
    theirs, their_radii = _mean_offsets(borders, tangents, second, patch)
    near = np.sqrt(squares[closest, 0]) < np.minimum(our_radii, their_radii) * _GAP / patch + reach
    overlaps = tangents @ other.system.tangents(second[indices[closest, 0]]).transpose(0, 2, 1)
    near &= np.linalg.svd(overlaps, compute_uv=False)[:, -1] > PARALLEL
    products = np.einsum("pv,pv->p", ours, theirs)
    if one.system.dimension == 1:
        return bool((near & (products < _OPPOSED_ENDS)).any())
    return bool(np.mean(near & (products < _OPPOSED)) >= 0.5)


def _mean_offsets(centres: Floats, tangents: Floats, points: Floats, patch: int) -> tuple[Floats, Floats]:
    """Return how far to one side of each centre its ``patch`` nearest points lie, and the radius that holds them.

    The first result is (centres, dimension): their mean offset along the tangents, over the mean length of those
    offsets. Points that lie across the tangents are on another turn of the set, and do not count.
    """
    indices, squares = nearest(centres, points, patch)
    offsets = points[indices] - centres[:, None]
    along = offsets @ tangents.transpose(0, 2, 1)
    kept = np.einsum("cpt,cpt->cp", along, along) > _ALONG * squares
    # At a crossing the few that are left say nothing.
    kept &= 2 * kept.sum(axis=1, keepdims=True) > min(_PATCHES)
    lengths = np.einsum("cp,cp->c", kept, np.linalg.norm(along, axis=2))
    return np.einsum("cp,cpt->ct", kept, along) / (lengths[:, None] + 1e-300), np.sqrt(squares[:, -1])


def _listed(items: Sequence[object]) -> str:
    """Return some items as words in a sentence, such as "1, 2 and 3". A long list is cut short."""
    words = list(map(str, items)) if len(items) < 7 else [*map(str, items[:5]), f"{len(items) - 5} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
