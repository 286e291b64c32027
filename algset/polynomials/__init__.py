"""Floating-point polynomial systems in a centred, scaled frame."""
