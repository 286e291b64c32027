"""The proposers, in the order in which the loop asks them. Those that are cheap and reliable come first."""

from ..state import Proposer
from .births import costly_sets, everything, grown_patches, islands, pooled, traced_patches, wide_patches
from .deaths import deaths
from .merges import chains, merges
from .pursuit import further_equations
from .refits import changes_of_family, higher_degrees, refits, regrowths
from .regrouping import regroupings
from .splits import is_sparse, layers, searches_inside

__all__ = ["PROPOSERS", "is_sparse"]

PROPOSERS: tuple[Proposer, ...] = (
    everything,
    higher_degrees,
    traced_patches,
    islands,
    grown_patches,
    costly_sets,
    pooled,
    changes_of_family,
    refits,
    regrowths,
    deaths,
    merges,
    further_equations,
    layers,
    regroupings,
    wide_patches,
    searches_inside,
    chains,
)
