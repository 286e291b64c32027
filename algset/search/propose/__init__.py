"""The proposers, in the order in which the loop asks them: the cheap and the sure come first."""

from ..state import Proposer
from .births import everything, grown_patches, islands, pooled, traced_patches, wide_patches
from .deaths import deaths
from .merges import chains, merges
from .profiles import profiles, profiles_inside
from .pursuit import further_equations
from .refits import changes_of_family, higher_degrees, refits, regrowths
from .regrouping import regroupings
from .splits import layers, searches_inside

PROPOSERS: tuple[Proposer, ...] = (
    everything,
    traced_patches,
    profiles,
    islands,
    grown_patches,
    pooled,
    changes_of_family,
    refits,
    profiles_inside,
    regrowths,
    deaths,
    merges,
    higher_degrees,
    further_equations,
    layers,
    regroupings,
    wide_patches,
    searches_inside,
    chains,
)
