import numpy as np
import pytest


@pytest.fixture(params=range(3))
def rng(request):
    """Each test of the search runs on three draws, so that none rests on a lucky one."""
    return np.random.default_rng(request.param)
