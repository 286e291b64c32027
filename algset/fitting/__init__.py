"""One algebraic set from weighted points."""
