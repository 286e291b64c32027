"""Tables with known laws give those laws, and tables without any give none."""

import numpy as np
import pandas as pd
import pytest
import sympy as sp

import algset


def with_others(rng, count, **columns):
    frame = pd.DataFrame(columns)
    return frame.assign(**{f"other{k}": rng.lognormal(2, 0.7, len(frame)).round(2) for k in range(count)})


def exact_forms(found):
    """Each relation's exact polynomial, scaled to be monic."""
    return {sp.Poly(each.exact().generators[0], *sp.symbols(sorted(each.columns))).monic().as_expr() for each in found}


def forms(*texts):
    polynomials = [sp.nsimplify(sp.sympify(text), rational=True) for text in texts]
    return {sp.Poly(each, *sorted(each.free_symbols, key=str)).monic().as_expr() for each in polynomials}


def long_sum(rng):
    parts = {f"c{k}": rng.lognormal(3, 1, 300).round(2) for k in range(15)}
    return with_others(rng, 3, **parts, t=sum(parts.values()).round(2)), ["+".join(parts) + "-t"]


def shares_of_a_whole(rng):
    frame = pd.DataFrame((100 * rng.dirichlet(np.arange(1, 13), 300)).round(1)).add_prefix("c")
    return frame, ["+".join(frame) + "-100"]


def a_small_league(rng):
    won, drawn = rng.integers(3, 26, 20), rng.integers(3, 13, 20)
    return pd.DataFrame({"w": won, "d": drawn, "l": 38 - won - drawn, "p": 3 * won + drawn}), ["w+d+l-38", "p-3*w-d"]


def indicators(rng):
    return with_others(rng, 2, **pd.get_dummies(rng.choice(list("abcd"), 300)).astype(int)), ["a+b+c+d-1"]


def a_percentage(rng):
    won, lost = rng.integers(5, 200, (2, 400))
    return with_others(rng, 10, w=won, l=lost, p=(100 * won / (won + lost)).round(1)), ["p*w+p*l-100*w"]


def signed_products(rng):
    frame = pd.DataFrame(rng.normal(size=(400, 12))).add_prefix("c")
    frame = frame.assign(d=frame.c0 * frame.c3 - frame.c1 * frame.c2, t=frame.c4 * frame.c5 * frame.c6)
    return frame, ["d-c0*c3+c1*c2", "t-c4*c5*c6"]


def a_length_in_single_precision(rng):
    x, y = 10 * rng.standard_t(4, (2, 400))
    return with_others(rng, 8, x=x, y=y, r=np.hypot(x, y)).astype("float32"), ["r**2-x**2-y**2"]


def a_cubic(rng):
    u, a, t = rng.uniform(1, 9, (3, 400)).round(3)
    return with_others(rng, 8, u=u, a=a, t=t, s=(u * t + a * t**2 / 2).round(3)), ["s-u*t-a*t**2/2"]


def a_fee_that_few_pay(rng):
    fee = np.where(rng.random(1000) < 0.01, rng.uniform(5, 30, 1000), 0).round(2)
    a, b = rng.lognormal(4, 1, (2, 1000)).round(2)
    return with_others(rng, 6, a=a, b=b, f=fee, t=(a + b + fee).round(2)), ["t-a-b-f"]


def a_rate_in_a_column(rng):
    net, rate = rng.lognormal(3, 0.8, 600).round(2), rng.choice([0, 5, 7, 19, 21], 600)
    return with_others(rng, 6, n=net, r=rate, g=(net * (1 + rate / 100)).round(2)), ["g-n-n*r/100"]


def mostly_gaps(rng):
    frame = with_others(rng, 20, a=rng.lognormal(2, 0.7, 2000).round(2))
    frame["t"] = (frame.a + frame.other1 - frame.other2).round(2)
    return frame.mask(rng.random(frame.shape) < 0.4), ["t-a-other1+other2"]


def a_third_of_the_rows_wrong(rng):
    a, b = rng.lognormal(2, 0.7, (2, 600)).round(2)
    y = np.where(rng.random(600) < 0.3, rng.uniform(0, 80, 600), 2 * a + b / 2).round(2)
    return with_others(rng, 8, a=a, b=b, y=y), ["y-2*a-b/2"]


def an_absolute_difference(rng):
    a, b = rng.normal(50, 10, (2, 600)).round(1)
    return with_others(rng, 8, a=a, b=b, e=np.abs(a - b).round(1)), ["e-a+b", "e+a-b"]


def overtime(rng):
    hours = rng.normal(40, 7, 500).round(1)
    return with_others(rng, 8, h=hours, o=np.maximum(hours - 40, 0).round(1)), ["o-h+40", "o"]


def debits_and_credits(rng):
    (d, c, o), debit = rng.lognormal(3, 1, (3, 400)).round(2), rng.random(400) < 0.5
    d, c = d * debit, c * ~debit
    return pd.DataFrame({"d": d, "c": c, "o": o, "b": (o + c - d).round(2)}), ["b-o-c+d"]


def two_forms(rng):
    (a, b), adds = rng.uniform(1, 20, (2, 600)).round(2), rng.random(600) < 0.5
    return with_others(rng, 8, adds=adds, a=a, b=b, y=np.where(adds, a + b, a * b).round(2)), ["y-a-b", "y-a*b"]


def sums_of_sums(rng):
    a, b, c, d = rng.integers(100, 9000, (4, 100))
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "u": a + b, "v": c + d, "t": a + b + c + d})
    return frame, ["u-a-b", "v-c-d", "t-u-v"]


@pytest.mark.parametrize(
    "make",
    [
        *(long_sum, shares_of_a_whole, a_small_league, indicators, a_percentage, signed_products, a_cubic, two_forms),
        *(a_length_in_single_precision, a_fee_that_few_pay, a_rate_in_a_column, mostly_gaps, overtime, sums_of_sums),
        *(a_third_of_the_rows_wrong, an_absolute_difference, debits_and_credits),
    ],
)
def test_a_table_gives_its_laws_in_their_shortest_form_and_no_others(make):
    frame, laws = make(np.random.default_rng(0))
    found = algset.relations(frame)
    assert len(found) == len(laws), found
    assert exact_forms(found) == forms(*laws)


def test_a_noisy_law_has_fitted_coefficients_and_no_exact_form():
    rng = np.random.default_rng(0)
    n, t, v = rng.uniform(1, 5, 500), rng.uniform(250, 500, 500), rng.uniform(1, 9, 500)
    frame = with_others(rng, 8, n=n, t=t, v=v, p=8.314 * n * t / v * rng.normal(1, 0.01, 500))
    (gas,) = algset.relations(frame)
    assert gas.exact() is None
    assert gas.share == 1
    assert float(gas.solve("p")[0].subs({"n": 1, "t": 1, "v": 1})) == pytest.approx(8.314, rel=0.003)


NO_LAW = {
    "correlated": lambda rng: rng.normal(size=(400, 2)) @ rng.normal(size=(2, 10)) + rng.normal(0, 0.3, (400, 10)),
    "random walks": lambda rng: 100 + np.cumsum(rng.normal(0.3, 1, (200, 10)), axis=0),
    "ratings": lambda rng: np.clip(np.rint(3 + rng.normal(size=(500, 1)) + rng.normal(0, 0.5, (500, 10))), 1, 5),
    "shared zeros": lambda rng: (rng.random((800, 1)) < 0.3) * rng.choice([0, 5, 10, 20.0], (800, 10)),
    "more columns than rows": lambda rng: rng.uniform(1, 9, (12, 25)),
    "constants": lambda rng: np.ones((50, 3)),
    "empty columns": lambda rng: np.full((50, 3), np.nan),
}


@pytest.mark.parametrize("name", NO_LAW)
def test_a_table_without_a_law_gives_none(name):
    assert len(algset.relations(NO_LAW[name](np.random.default_rng(0)).round(2))) == 0


def test_shuffled_columns_give_none():
    rng = np.random.default_rng(0)
    assert len(algset.relations(algset.datasets.orders().apply(lambda column: rng.permutation(column)))) == 0


def test_a_function_that_is_no_polynomial_gets_a_note_and_no_equation():
    x = np.random.default_rng(0).lognormal(10, 0.6, 200).round()
    found = algset.relations(pd.DataFrame({"x": x, "log": np.log(x).round(4)}), degree=2)
    assert len(found) == 0
    assert "no short polynomial" in found.notes[0]


def test_a_count_that_is_off_by_one_is_a_violation():
    a, b = np.random.default_rng(0).integers(0, 5000, (2, 500))
    frame = pd.DataFrame({"a": a, "b": b, "total": a + b})
    frame.loc[7, "total"] += 1
    assert algset.relations(frame).violations(frame).residual.to_dict() == {7: 1}


def test_shares_count_every_row_and_not_only_the_sample():
    frame = algset.datasets.orders(20_000, gaps=0)
    found = algset.relations(frame)
    assert [each.share for each in found] == [np.mean(each.holds(frame)) for each in found]
    assert list(found.violations(frame).index) == frame.attrs["slips"]


def test_the_order_of_the_rows_changes_nothing():
    frame = algset.datasets.orders(4000)
    assert repr(algset.relations(frame)) == repr(algset.relations(frame[::-1]))


def test_a_spent_budget_is_noted():
    assert "budget" in algset.relations(algset.datasets.orders(), budget=1e-6).notes[0]


def test_numbers_in_text_are_noted():
    frame = algset.datasets.orders(200).assign(net=lambda frame: frame.net.map("${:,.2f}".format))
    assert "'net'" in algset.relations(frame).notes[0]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (np.zeros((3, 201)), {}, "above the limit of 200"),
        (pd.DataFrame({"a": [1.0], "b": ["2"]}), {}, "at least 2 numeric columns"),
        (pd.DataFrame({"a": [], "b": []}), {}, "no rows"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), {}, "Several columns are named 'a'"),
        ("orders.csv", {}, "not a path"),
        (pd.Series([1, 2]), {}, "not a Series"),
        (np.eye(3), {"degree": 0}, "degree must be"),
        (np.eye(3), {"groups": "run"}, "groups='run' is not a column"),
        (np.eye(3), {"groups": [0, 0, 1]}, "name of a column"),
    ],
)
def test_bad_input_is_refused_with_its_cause(table, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        algset.relations(table, **options)


def test_pieces_of_other_equations_are_not_fitted_to_a_law():
    assert len(algset.relations(algset.datasets.orders(150, random_state=6), random_state=6)) == 4


def test_a_coefficient_that_varies_with_a_rate_has_no_regime_for_each_value():
    rng = np.random.default_rng(0)
    amount, rate = 100.0 * rng.integers(10, 400, 600), rng.choice([5.5, 6.5, 7.9, 9.9, 12.5], 600)
    payment = (amount * rate / 1200 / (1 - (1 + rate / 1200) ** -36)).round(2)
    assert len(algset.relations(pd.DataFrame({"amount": amount, "rate": rate, "payment": payment}), degree=1)) == 0


def test_many_indicators_add_up_to_one():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(np.eye(9, dtype=int)[rng.integers(9, size=600)]).add_prefix("region")
    (relation,) = algset.relations(frame.assign(age=rng.integers(20, 60, 600)))
    assert (relation.columns, relation.share) == (tuple(frame), 1)


def test_the_steps_of_a_thin_rounded_band_are_no_regimes():
    rng = np.random.default_rng(0)
    index = rng.integers(5, 60, 450)
    frame = pd.DataFrame({"index": index, "level": (0.3 * index + rng.integers(0, 4, 450) / 10).round(1)})
    assert len(algset.relations(frame)) <= 1


def test_a_product_with_an_indicator_is_reported_once():
    rng = np.random.default_rng(0)
    flag, wage = rng.integers(2, size=800), rng.normal(5, 0.5, 800).astype(np.float32)
    assert len(algset.relations(pd.DataFrame({"flag": flag, "wage": wage, "both": flag * wage}))) == 1


def test_two_columns_that_are_zero_together_are_not_proportional():
    rng = np.random.default_rng(0)
    hours = np.where(rng.random(4000) < 0.25, 0, rng.integers(1, 2500, 4000))
    frame = pd.DataFrame({"hours": hours, "earnings": (hours * rng.lognormal(2, 0.7, 4000)).round(-2)})
    assert not len(algset.relations(frame))


def test_single_precision_that_was_written_as_text_gives_one_sum():
    rng = np.random.default_rng(0)
    first, second = rng.normal([[6], [8.5]], 0.4, (2, 1500)).astype(np.float32)
    frame = pd.DataFrame({"a": first, "b": second, "c": first + second}).map(lambda cell: float(f"{cell:.15g}"))
    assert [(relation.text(), relation.share) for relation in algset.relations(frame)] == [("c = a + b", 1)]


def test_a_column_that_is_mostly_zero_keeps_its_precision():
    rng = np.random.default_rng(0)
    first, second = rng.lognormal(1, 1, (2, 2000)) * (rng.random(2000) < 0.05)
    (relation,) = algset.relations(pd.DataFrame({"a": first, "b": second, "c": first + second}))
    assert 1e-17 < relation.tolerance < 1e-9


def test_a_sum_without_its_small_term_is_not_reported_again():
    rng = np.random.default_rng(0)
    left = rng.lognormal(4, 1, 300)
    frame = pd.DataFrame({"a": left, "b": left * rng.lognormal(0, 0.6, 300), "fee": rng.uniform(0, 2, 300)}).round(2)
    assert [len(relation.columns) for relation in algset.relations(frame.assign(total=frame.sum(axis=1)))] == [4]
