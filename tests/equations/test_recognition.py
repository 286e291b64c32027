import math
import random
from fractions import Fraction

from flint import fmpq
from hypothesis import given
from hypothesis import strategies as st

from algset.equations.recognition import recognise, simplest_between

FRACTIONS = st.fractions(-50, 50, max_denominator=200)


def exactly(number):
    return fmpq(*number.as_integer_ratio())


@given(FRACTIONS, FRACTIONS)
def test_no_fraction_in_an_interval_is_simpler_than_the_simplest(a, b):
    low, high = sorted([a, b])
    found = simplest_between(exactly(low), exactly(high))
    assert exactly(low) <= found <= exactly(high)
    assert all(math.ceil(low * q) > high * q for q in range(1, int(found.q)))


@given(FRACTIONS, st.integers(-3, 3))
def test_a_fraction_is_recognised_from_a_precise_measurement(fraction, deviations):
    error = Fraction(1, 10**11)
    assert recognise(exactly(fraction + deviations * error), exactly(error), fmpq(4)).value == exactly(fraction)


def test_random_numbers_pass_for_fractions_ever_less_often_as_the_error_shrinks():
    rng = random.Random(0)
    for digits, most in [(3, 0.05), (6, 0.01), (12, 0.001)]:
        guesses = [recognise(exactly(rng.random()), fmpq(1, 10**digits), fmpq(4)) for _ in range(2000)]
        assert sum(guess is not None for guess in guesses) <= most * len(guesses)
