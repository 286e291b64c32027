"""Gröbner bases, and the operations on ideals that reduce to them."""
