"""The search for the mixture of least cost: proposers suggest moves, and one function accepts or refuses them.

The modules of this package share these words.

- The *cost* of a mixture is the length in nats of its description of the points. A *gain* is a fall in the cost.
- A *move* removes some components and adds others. A *proposer* is a function that yields moves.
- A *trial* is a move whose gain has been computed, but that has not been applied.
- *Rows* are indices into the cloud, and a component's *members* are the rows that it holds.
- The *foot* of a point is the nearest point of a set, and a *slope* is the length of an equation's gradient.
- A *gate* is the distance from a set within which 99.7% of its Gaussian noise lies.
- A *patch* is a small group of points close to one flat or sphere. A *region* is grown from it, point by point.
- *Clutter* is the points near a set that do not belong to it.
- A *named* set is a flat or a shape such as a sphere, a cylinder or a torus. Any other set is *general*.
- A component is *white* if its residuals look like independent noise. Otherwise it *misfits*.
- A component is *thin* if its noise is small beside its extent, allowing for its number of parameters.
- A component is *settled* if it fits so well that no other set is sought for its members (``State.is_settled``).
- The *free* rows are the outliers, and the members of components that are not settled.
- The *pool* holds candidate components that must wait until better ones have been tried.
"""

from .driver import GENERAL, conclude, search
from .prior import Prior
from .state import Budget, State

__all__ = ["GENERAL", "Budget", "Prior", "State", "conclude", "search"]
