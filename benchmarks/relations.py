"""The CPU time of ``relations``: on given tables, and as a generated one grows in rows and in columns.

    python benchmarks/relations.py [TABLE.csv ...]

The peer is a least-squares regression of each numeric column on all the others, which is what one would try first. It
finds no product, regime or wrong row, and it is not run on a million rows.
"""

import sys
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

import algset

# The orders have this many related numeric columns, which obey four relations.
RELATED = 7


def cpu_seconds(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return time.process_time() - start, result


def regress_each_column(table):
    numbers = table.select_dtypes("number")
    numbers = numbers.fillna(numbers.median())
    for name in numbers:
        LinearRegression().fit(numbers.drop(columns=name), numbers[name])


def orders(rows, columns, correlated=False):
    """Orders with so many numeric columns. The unrelated ones may share three factors, which makes screening slower."""
    table = algset.datasets.orders(rows, unrelated=columns - RELATED)
    if correlated:
        rng, others = np.random.default_rng(0), table.columns[table.columns.str.startswith("survey")]
        table[others] = (table[others] + 20 * rng.normal(size=(rows, 3)) @ rng.normal(size=(3, len(others)))).round(1)
    return table


def report(name, table):
    seconds, found = cpu_seconds(algset.relations, table)
    checking, broken = cpu_seconds(found.violations, table)
    peer = f"{cpu_seconds(regress_each_column, table)[0]:.2f}" if len(table) <= 100_000 else ""
    columns = table.select_dtypes("number").shape[1]
    print(
        f"{name:<22}{len(table):>10,}{columns:>8}{len(found):>10}{seconds:>8.1f}{checking:>12.2f}"
        f"{broken.index.nunique():>8,}{peer:>8}",
        flush=True,
    )


def main():
    algset.relations(orders(200, 10))
    print(
        f"{'table':<22}{'rows':>10}{'numeric':>8}{'relations':>10}{'search':>8}{'violations':>12}{'broken':>8}{'peer':>8}"
    )
    for path in map(Path, sys.argv[1:]):
        report(path.stem, pd.read_csv(path))
    for rows, columns in [(100_000, 30), (1_000_000, 30), (100_000, 90), (10_000, 200)]:
        report("orders", orders(rows, columns))
    for columns in (30, 90):
        report("orders, correlated", orders(100_000, columns, correlated=True))
    table = orders(100_000, 30)
    tracemalloc.start()
    algset.relations(table)
    peak, size = tracemalloc.get_traced_memory()[1], table.memory_usage().sum()
    print(f"Peak memory beyond a table of {size / 1e6:.0f} MB: {peak / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
