"""The proposers, in the order in which the loop asks them: the cheap and the sure come first."""

from ..state import Proposer
from .births import everything, grown_patches, islands, near_misses, pooled, traced_patches, wide_patches
from .deaths import deaths
from .merges import chains, merges, seams
from .profiles import profiles, profiles_inside
from .pursuit import further_equations
from .refits import changes_of_family, higher_degrees, refits, regrowths
from .regrouping import regroupings
from .splits import halves, layers, searches_inside
from .subsets import best_subsets

PROPOSERS: tuple[Proposer, ...] = (
    everything,
    traced_patches,
    profiles,
    islands,
    grown_patches,
    pooled,
    changes_of_family,
    refits,
    regrowths,
    near_misses,
    deaths,
    merges,
    higher_degrees,
    profiles_inside,
    further_equations,
    layers,
    halves,
    regroupings,
    best_subsets,
    wide_patches,
    searches_inside,
    seams,
    chains,
)
