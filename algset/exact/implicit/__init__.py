"""The equations of a parametrisation up to a degree, by linear algebra in place of elimination."""
