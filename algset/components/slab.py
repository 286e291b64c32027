"""A cloud that is one noisy flat. The search cannot see it, since the background is as thin as the cloud."""

from math import sqrt

import numpy as np

from ..polynomials.system import System
from .component import describe
from .mixture import Mixture
from .polish import polished

# A flat is at least this many times as wide as its noise.
_THIN = 6.0


def as_one_flat(found: Mixture) -> Mixture:
    """The flat that the whole cloud lies near, unless the components that were ``found`` say more than that."""
    cloud = found.cloud
    frame, dimension = cloud.background.frame, cloud.rules.dimension
    # The thin directions of few points are thin by chance, so those that the flat's parameters use up do not count.
    spans = [span for span in range(1, min(frame.span, len(cloud) // 3)) if dimension in (None, span)]
    gaps = [frame.scales[span - 1] / frame.scales[span] for span in spans]
    if cloud.rules.frame or max(gaps, default=0) < _THIN:
        return found
    span = spans[int(np.argmax(gaps))]
    if not _are_layers(found, span, sqrt(np.mean(frame.scales[span:] ** 2))):
        return found
    wide = cloud.blurred(frame.scales[span - 1])
    flat = describe(wide, System.flat(frame.leading(span)), np.arange(len(cloud)))
    whole = polished(Mixture(wide, (flat,) if flat else ()), steps=2).pruned()
    return whole if whole.components else found


def _are_layers(found: Mixture, span: int, noise: float) -> bool:
    """Whether the components only cut the noise into layers, each into at most its degree. Outliers are one more."""
    if any(component.system.dimension < span for component in found.components):
        return False
    layers = sum(component.system.degree for component in found.components) + (np.mean(found.labels < 0) > 0.02)
    return not found.components or bool(1.1 * layers * found.typical_noise > noise)
