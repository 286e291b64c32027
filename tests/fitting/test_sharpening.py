from dataclasses import replace

import numpy as np

from algset.fitting.rules import Rules
from algset.fitting.selection import choose
from algset.fitting.sharpening import sharpen


def test_an_equation_that_has_only_lost_digits_keeps_its_degree():
    along = np.random.default_rng(0).uniform(-1, 1, 300)
    points, rules = np.c_[along, along**3 - along / 2], Rules(4, 1e-9)
    system = choose(points, rules).system
    blunt = replace(system, coefficients=system.coefficients + 1e-12)
    assert sharpen(blunt, points, rules).degrees == (3,)
