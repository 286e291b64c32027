"""The calls of ``calls.py`` that find the relations of a table, or use them."""

from copy import deepcopy
from functools import cache, partial
from operator import attrgetter, methodcaller

import dask.dataframe as dd
import numpy as np
import pandas as pd
from call_clouds import Calls, chart, png
from call_files import command, importing
from call_timing import Call, Work

import algset


def shipments(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """A table with two rules, of which one has two regimes, among text, gaps and columns that obey no rule."""
    names = ["length", "width", "height", "distance", "toll", "rating", "age"]
    table = pd.DataFrame(rng.lognormal(2, 0.6, (count, len(names))).round(2), columns=names)
    table["service"] = rng.choice(["road", "air"], count)
    table["volume"] = (table.length * table.width * table.height).round(1)
    table["fee"] = (np.where(table.service == "air", 3.5, 1.25) * table.distance + table.toll).round(2)
    table.loc[rng.random(count) < 0.01, "fee"] += 7
    table.loc[rng.random(count) < 0.05, "volume"] = np.nan
    return table


def tables(scale: int, rng: np.random.Generator) -> Calls:
    """3,000 or 30,000 rows. The search is set beside ``decompose`` of three columns, and all else beside it."""
    table = shipments(3000 * scale, rng)
    search = Work("the search", partial(algset.relations, table))
    searched = cache(search.run)
    path = f"{scale}_shipments.csv"

    def found() -> tuple[algset.Relations]:
        return (deepcopy(searched()),)

    def written() -> tuple[()]:
        table.to_csv(path, index=False)
        return ()

    dense = Work(
        "decompose, given the columns of one rule", partial(algset.decompose, table[["fee", "distance", "toll"]])
    )
    calls = [Call("relations", search.run, [dense])]
    runs = {"__repr__": repr, "export": methodcaller("export", "latex"), "save": methodcaller("save", "found.algset")}
    runs |= {name: methodcaller(name) for name in ("_repr_html_", "to_frame")}
    runs |= {name: methodcaller(name, table) for name in ("violations", "impute")}
    calls += [Call(f"Relations.{name}", run, [search], found) for name, run in runs.items()]
    calls.append(
        Call("Relations.plot_residuals", lambda each: png(each.plot_residuals()), [search, chart(table)], found)
    )

    runs = {name: attrgetter(name) for name in ("column", "equation", "is_exact", "where")}
    runs |= {name: methodcaller(name) for name in ("exact", "text")}
    runs |= {name: methodcaller(name, table) for name in ("holds", "residuals")}
    runs["solve"] = lambda relation: relation.solve(relation.column)
    calls += [Call(f"Relation.{name}", run, [search], lambda: (found()[0][0],)) for name, run in runs.items()]

    parts = dd.from_pandas(table, npartitions=4)
    calls.append(Call("relations on Dask", partial(algset.relations, parts), [search]))
    in_memory = Work("the same in memory", methodcaller("violations", table), found)
    calls.append(
        Call("Relations.violations on Dask", lambda each: each.violations(parts).compute(), [in_memory], found)
    )
    imports = importing("numpy", "scipy.spatial", "numba", "pandas")
    calls.append(Call("algset-relations", command("relations", path), [imports, search], written))
    yield from (("shipments", call) for call in calls)


GROUPS = (tables,)
