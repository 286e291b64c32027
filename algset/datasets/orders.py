"""A table of orders, with text, dates, gaps, rounded numbers and a few wrong cells."""

from typing import Any

import numpy as np
import pandas as pd

from ..data.arguments import generator, whole_number

_MOST_ROWS, _MOST_UNRELATED = 10**8, 10_000


def orders(
    count: int = 2000, *, unrelated: int = 4, gaps: float = 0.05, slips: float = 0.005, random_state: Any = 0
) -> pd.DataFrame:
    """Return a seeded table of orders in which three rules hide among unrelated columns.

    The rules hold to the rounding of the cells. ``net`` is ``price * quantity``, less 15% for trade customers.
    ``gross`` is ``1.2 * net + freight``, and ``freight_per_kg`` is ``freight / kg``.

    Parameters
    ----------
    count : int
        The number of rows.
    unrelated : int
        The number of further numeric columns, which obey no rule.
    gaps : float
        The share of empty cells in ``gross``, ``kg`` and the unrelated columns.
    slips : float
        The share of the rows whose ``gross`` was typed wrongly. Their index is in ``attrs["slips"]``.
    random_state : int or numpy.random.Generator
        The seed.

    Examples
    --------
    >>> table = orders(1000)
    >>> list(table)[:9], len(table.attrs["slips"])
    (['order', 'date', 'customer', 'price', 'quantity', 'net', 'gross', 'kg', 'freight_per_kg'], 5)
    """
    count = whole_number("count", count, 1, _MOST_ROWS)
    unrelated = whole_number("unrelated", unrelated, 0, _MOST_UNRELATED)
    for name, share in (("gaps", gaps), ("slips", slips)):
        if not 0 <= share <= 1:
            raise ValueError(f"{name} must be a share from 0 to 1, not {share}.")
    rng = generator(random_state)
    customer = rng.choice(["retail", "trade"], count, p=[0.65, 0.35])
    price, quantity = rng.lognormal(2.5, 0.8, count).round(2), rng.integers(1, 25, count)
    net = (price * quantity * np.where(customer == "trade", 0.85, 1)).round(2)
    freight, kg = rng.uniform(4, 45, count).round(2), rng.lognormal(1.2, 0.5, count).round(2)
    table = pd.DataFrame(
        {
            "order": np.char.add("A", (100_000 + np.arange(count)).astype(str)),
            "date": pd.Timestamp("2025-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 365, count)), "D"),
            "customer": customer,
            "price": price,
            "quantity": quantity,
            "net": net,
            "gross": (1.2 * net + freight).round(2),
            "kg": kg,
            "freight_per_kg": (freight / kg).round(3),
            "freight": freight,
        }
        | {f"survey{number + 1}": rng.lognormal(3, 0.6, count).round(1) for number in range(unrelated)}
    )
    holed = ["gross", "kg", *table.columns[10:]]
    empty = rng.random((count, len(holed))) < gaps
    wrong = np.sort(rng.choice(count, round(slips * count), replace=False))
    empty[wrong, 0] = False
    table.loc[wrong, "gross"] = (table.gross[wrong] + rng.choice([-9, -1, 0.45, 10, 90], len(wrong))).round(2)
    table[holed] = table[holed].mask(empty)
    table.attrs["slips"] = wrong.tolist()
    return table
