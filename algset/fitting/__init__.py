"""Fit one algebraic set to some points. ``selection.choose`` is the place to start reading.

These words are used throughout this package and ``algset.mixture``:

- The *foot* of a point is its projection onto a set, and its *residual* is the vector from the foot to the point.
- The *members* of a set are the points that belong to it. Its *landmarks* are feet of members, from which the density
  of points along the set is estimated.
- A *flat* is an affine subspace. The *hull* of a set is the least flat that holds it, and *span* is its dimension.
- A *sheet* is one of several parts of a set that run side by side.
- The *gate* is the distance from a set within which 99.7% of Gaussian noise stays.
- The *floor* is the least noise level that counts. A fit whose residuals are below it is *exact*.
- Residuals are *white* if neighbours do not share them. The part that neighbours do share is *misfit*.
- A *nat* is the unit of a negative natural logarithm of a probability. Costs are description lengths in nats.
"""
