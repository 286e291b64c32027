"""The calls of ``calls.py`` in exact algebra, the theory, safe learning and the data sets."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache, partial
from operator import attrgetter, methodcaller
from typing import Any

import numpy as np
import sympy as sp
from call_clouds import Calls
from call_files import command, importing
from call_timing import Call, Work
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sympy.abc import t, u, v, x, y
from sympy.polys.monomials import itermonomials

import algset
from algset import AlgebraicSet, Ideal, datasets, safe, theory


def _dense(degree: int, variables: tuple[sp.Symbol, ...], rng: np.random.Generator) -> sp.Expr:
    """A polynomial with every monomial up to the degree but the constant, so that it vanishes at the origin."""
    monomials = sorted(itermonomials(variables, degree, 1), key=str)
    return sp.Add(*(int(rng.choice([-1, 1]) * rng.integers(1, 10)) * monomial for monomial in monomials))


def _each(owner: str, runs: dict[str, Callable[..., Any]], work: list[Work], *subject: Callable[[], Any]) -> list[Call]:
    return [Call(f"{owner}.{name}", run, work, lambda: tuple(make() for make in subject)) for name, run in runs.items()]


def _properties(names: str) -> dict[str, Callable[..., Any]]:
    return {name: attrgetter(name) for name in names.split()}


def _methods(**arguments: tuple[Any, ...]) -> dict[str, Callable[..., Any]]:
    return {name: methodcaller(name, *given) for name, given in arguments.items()}


def systems(scale: int, rng: np.random.Generator) -> Calls:
    """Two dense equations with 4 or 42 solutions, beside sympy's elimination of one variable and its real roots."""
    equations = [_dense(degree, (x, y), rng) for degree in ((2, 2) if scale == 1 else (6, 7))]
    work = [Work("sympy's resultant and its roots", lambda: sp.Poly(sp.resultant(*equations, y)).nroots(maxsteps=200))]
    ideal, zeros, line = partial(Ideal, equations), partial(AlgebraicSet, equations), Ideal([x - y])
    runs = _properties("complete_up_to degree dimension generator_counts generators variables") | {"__repr__": repr}
    runs |= _methods(eliminate=([y],), export=("singular",), groebner_basis=(), hilbert_function=(9,), roots=())
    runs |= _methods(image=([x + y, x - y], (u, v)), intersection=(line,), minimal_primes=(), normal_form=(x**9,))
    runs |= _methods(quotient=(x,), radical=(), saturation=(x,))
    calls = _each("Ideal", runs, work, ideal)
    calls += _each("AlgebraicSet", _methods(points=(), components=(), irreducibility=()), work, zeros)
    words = [str(equation) for equation in equations]
    calls.append(Call("algset-solve", command("solve", "--", *words), [importing("sympy", "flint"), *work]))
    yield from (("system", call) for call in calls)


def curves(scale: int, rng: np.random.Generator) -> Calls:
    """A union of plane curves with about 10 or 100 terms, beside sympy's factors and discriminant of its equation."""
    equation = sp.expand(sp.prod(_dense(degree, (x, y), rng) for degree in ((1, 2) if scale == 1 else (3, 4, 6))))
    work = [Work("sympy's factors and discriminant", lambda: (sp.factor_list(equation), sp.discriminant(equation, y)))]
    zeros = partial(AlgebraicSet, [equation])
    runs = _properties("dimension equations generators ideal variables") | {"__repr__": repr}
    runs |= _methods(components=(), irreducibility=(), export=("latex",), image=([x + y, x - y], (u, v)))
    runs |= _methods(rank=((0, 0),), singular_locus=(), tangent_space=((0, 0),))
    calls = _each("AlgebraicSet", runs, work, zeros)
    rows = rng.normal(size=(200 * scale, 2))
    calls += _each("AlgebraicSet", _methods(distances=(rows,), project=(rows,), sample=(len(rows),)), work, zeros)
    calls += _each("Verdict", _methods(verify=()), work, lambda: zeros().irreducibility())
    calls += _each("Union", _properties("algebraic_set"), work, lambda: algset.union_erm([zeros()], [(0, 0)], [1]))
    factor = str(_dense(3 if scale == 1 else 13, (x, y), rng))
    calls.append(Call("algset-irreducible", command("irreducible", "--", factor), [importing("sympy", "flint"), *work]))

    coordinates = [_dense(3 if scale == 1 else 13, (t,), rng) for _ in range(2)]
    resultant = [Work("sympy's resultant", partial(sp.resultant, coordinates[0] - x, coordinates[1] - y, t))]
    for owner in (Ideal, AlgebraicSet):
        run = partial(owner.from_parametrisation, coordinates, (x, y))
        calls.append(Call(f"{owner.__name__}.from_parametrisation", run, resultant))
    points = list(enumerate(rng.integers(-50, 50, 4 * scale).tolist()))
    interpolation = Work("sympy's interpolation of up to 12 points", partial(sp.interpolate, points[:12], x))
    calls.append(Call("Ideal.from_points", partial(Ideal.from_points, points, (x, y)), [interpolation]))
    yield from (("curves", call) for call in calls)


def safe_learning(scale: int, rng: np.random.Generator) -> Calls:
    """2,000 or 20,000 unlabelled rows, beside scikit-learn's fit to as many rows with labels."""
    rows = rng.normal(size=(2000 * scale, 10))
    labels = np.where(rows[:, 0] + rng.normal(size=len(rows)) > 0, 1, -1)
    work = [Work("scikit-learn's logistic regression", partial(LogisticRegression().fit, rows, labels))]
    problem, weights = (rows[:40], labels[:40], rows[40:]), rng.normal(size=10)
    runs = {
        "margin_condition": partial(safe.margin_condition, *problem),
        "quadratic_condition": partial(safe.quadratic_condition, rows, weights),
        "responsibilities": partial(safe.responsibilities, rows @ weights),
        "risk": partial(safe.risk, weights, *problem, rng.random(len(rows) - 40)),
        "safe_least_squares": partial(safe.safe_least_squares, *problem),
    }
    for loss in ("quadratic", "logistic", "hinge"):
        runs[f"safe_improvement loss={loss}"] = partial(safe.safe_improvement, *problem, loss=loss)
    calls = _each("safe", runs, work)
    calls += _each("safe.SafeImprovement", _properties("exists"), work, cache(runs["safe_least_squares"]))
    yield from (("classes", call) for call in calls)


def bounds(scale: int, rng: np.random.Generator) -> Calls:
    """The hard family with 4 or 40 balls, beside sympy's exact interpolation through a dozen points."""
    balls, trials = 4 * scale, 10 * scale
    nodes = [(Fraction(k, balls), int(rng.integers(9))) for k in range(min(balls, 12))]
    work = [Work("sympy's interpolation", partial(sp.interpolate, nodes, x))]
    family = partial(theory.HardFamily, balls)
    given = (family().centres, rng.choice([-1, 1], balls))
    runs = {
        "error_bound": partial(theory.error_bound, balls, 100, 0.05),
        "label_count": partial(theory.label_count, balls, 0.1, 0.05),
        "lower_bound": partial(theory.lower_bound, balls, 2),
    }
    calls = _each("theory", runs, work)
    calls += _each("theory.HardFamily", _methods(member=(), coefficients=given, jacobian_squared=given), work, family)
    runs = _properties("coefficients curves") | _methods(sample=(100,))
    calls += _each("theory.Member", runs, work, lambda: family().member())
    rival, rows = KNeighborsClassifier(1), rng.normal(size=(100, 2))
    draws = Work("drawing the samples", lambda: [family().member().sample(len(rows)) for _ in range(trials)])
    fits = Work("the rival's fits", lambda: [rival.fit(rows[:2], [0, 1]).predict(rows) for _ in range(trials)])
    calls.append(
        Call(
            "theory.supervised_errors", partial(theory.supervised_errors, rival, balls, 2, trials=trials), [fits, draws]
        )
    )
    yield from (("hard family", call) for call in calls)


def samples(scale: int, rng: np.random.Generator) -> Calls:
    """Each data set with 10,000 or 100,000 rows, beside drawing thirty normal numbers for each row."""
    count = 10_000 * scale
    work = [Work("drawing random numbers", partial(rng.normal, size=(count, 30)))]
    names = ("five_surfaces", "flange", "graphs", "random_union", "torus_and_cylinder")
    runs = {name: partial(getattr(datasets, name), count, noise=0.01, outliers=0.1) for name in names}
    runs["orders"] = partial(datasets.orders, count)
    calls = _each("datasets", runs, work)
    properties = _properties("degree degrees dimensions equations names")
    calls += _each("datasets.Dataset", properties, work, partial(datasets.five_surfaces, count))
    yield from (("data set", call) for call in calls)


GROUPS = (systems, curves, safe_learning, bounds, samples)
