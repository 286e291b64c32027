"""The priors for machined parts and for rough scans, and the table of all priors by name."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..fitting.shapes.kinds import FACES
from ..mixture.component import Component
from ..polynomials.arrays import Integers
from ..search import GENERAL, Prior, State, propose
from ..search.state import Move
from ..search.thresholds import COARSE, POINTS_EACH
from .artefacts import finest_noise, is_blurred_sheet, is_row, is_slice, sheet_scatter
from .prices import PartPrices, ScanPrices
from .profiles import NOISE_RISE, profiles, profiles_inside


@dataclass(frozen=True, eq=False)
class SurfacePrior(Prior):
    """A prior for points that were sampled from the surfaces of objects."""

    def permitted(self, state: State, added: Sequence[Component]) -> list[Component]:
        """Leave out the sets that only show how the points were sampled.

        The largest are judged first, since those that pass show how little noise a true surface can have.
        """
        mixture, kept = state.mixture, list[Component]()
        for new in sorted(added, key=len, reverse=True):
            if new.system.dimension == 2:
                finest = finest_noise([*mixture.masses, *kept])
                is_sheet = sheet_scatter(new, finest) > 0 or is_blurred_sheet(new)
                is_artefact = is_sheet or is_slice(mixture, new, finest)
            else:
                is_artefact = is_row(mixture, new.members, new.system.dimension)
            if not is_artefact:
                kept.append(new)
        return kept

    def permits(self, state: State, move: Move) -> bool:
        """Keep a named face from running on into the next one, which shows in a rise of its noise."""
        if len(move.removed) != 1 or len(move.added) != 1:
            return True
        (old,), (new,) = move
        has_grown = old.model.family.is_named and len(new) > len(old)
        return not has_grown or new.noise <= NOISE_RISE * old.noise

    def permits_seed(self, state: State, rows: Integers, dimension: int) -> bool:
        """Refuse to grow a curve from points that are only a row of a mesh."""
        return not is_row(state.mixture, rows, dimension)

    def postpones(self, candidate: Component) -> bool:
        """Postpone a general set with few points, since it could pass through several small faces."""
        return propose.is_sparse(candidate)

    def trusts(self, component: Component) -> bool:
        """Trust a close named face, even if its points lie on the lines of a scan or the rows of a mesh."""
        return component.model.family.is_named and component.close

    def kinds_of_merger(self, parts: Sequence[Component]) -> frozenset[str]:
        """Allow a face to merge only into another named face, since faces run into each other smoothly by design."""
        faces = [part for part in parts if _is_face(part)]
        is_certain = len(faces) == len(parts) or any(face.white and 4 * len(face) > POINTS_EACH for face in faces)
        return FACES if is_certain else frozenset()


def _is_face(component: Component) -> bool:
    """Return whether a component is a named surface in space with little noise."""
    is_surface = component.system.dimension == 2 and component.system.codimension == 1
    return is_surface and component.model.family.is_named and component.noise < COARSE / 10


def _with_profiles(left_out: Sequence[object] = ()) -> tuple:
    """Return the general proposers, with the two that find narrow faces each in its place."""
    proposers = [proposer for proposer in GENERAL.proposers if proposer not in left_out]
    proposers.insert(proposers.index(propose.traced_patches) + 1, profiles)
    proposers.insert(proposers.index(propose.refits) + 1, profiles_inside)
    return tuple(proposers)


PART = SurfacePrior("part", _with_profiles(), PartPrices())
# Regrouping is left out, since it compares residuals as if they were white noise.
SCAN = SurfacePrior("scan", _with_profiles(left_out=[propose.regroupings]), ScanPrices())
# The prior for a cloud that shows the pattern of its sensor, but whose residuals are white.
SMOOTH_SCAN = replace(PART, name=SCAN.name)
PRIORS = {prior.name: prior for prior in (GENERAL, SCAN, PART)}
