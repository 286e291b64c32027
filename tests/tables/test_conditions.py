import numpy as np
import pandas as pd
import pytest

from algset.tables.conditions import find_condition

RNG = np.random.default_rng(0)
AWKWARD = ["it's", 'a "b" & c', "@x", "back`tick", "line\nbreak", "__import__('os')"]
FRAME = pd.DataFrame(
    {
        "kind of `sale`": RNG.choice(AWKWARD, 600),
        "class": pd.Categorical(RNG.choice([1, 2, 3], 600)),
        "member": RNG.random(600) < 0.4,
        "day": pd.date_range("2024-01-01", periods=600),
        "month": RNG.choice([f"2024-{month:02}" for month in range(1, 13)], 600),
        "amount": RNG.uniform(0, 100, 600).round(2),
        "lists": [[row] for row in range(600)],
    }
)


@pytest.mark.parametrize(
    "inside",
    [
        *(FRAME.iloc[:, 0] == value for value in AWKWARD),
        FRAME.iloc[:, 0].isin(AWKWARD[1:4]),
        FRAME["class"] != 2,
        ~FRAME.member,
        FRAME.day >= "2024-07-01",
        FRAME.month < "2024-06",
        FRAME.amount.between(20, 50),
    ],
)
def test_the_text_of_a_condition_selects_its_rows(inside):
    condition = find_condition(FRAME, inside.to_numpy(), list(FRAME))
    assert np.array_equal(condition.holds(FRAME), inside)
    assert np.array_equal(FRAME.eval(condition.text()), inside)


def test_a_bound_is_a_round_number():
    assert find_condition(FRAME, FRAME.amount.to_numpy() > 50, list(FRAME)).text() == "amount > 50"


def test_random_rows_have_no_condition():
    assert find_condition(FRAME, RNG.random(600) < 0.3, list(FRAME)) is None
