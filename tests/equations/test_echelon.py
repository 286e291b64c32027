import numpy as np
import pytest
from scipy.linalg import null_space, orth

from algset.equations.echelon import PIVOT_SHARE, _free_columns, _pivots


@pytest.mark.parametrize(("columns", "span"), [(3, 1), (3, 2), (12, 3), (40, 20), (60, 2)])
def test_the_free_columns_of_a_flat_are_those_that_pivoting_on_its_normals_leaves(columns, span):
    rng = np.random.default_rng(0)
    for _ in range(10):
        axes = orth(rng.normal(size=(columns, span)) * rng.lognormal(0, 3, (columns, 1)))
        solved = _pivots(null_space(axes.T), PIVOT_SHARE)
        assert sorted([*solved, *_free_columns(axes, PIVOT_SHARE)]) == list(range(columns))
