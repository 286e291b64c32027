"""How often ``decompose`` returns the very terms of 39 laws from the Feynman lectures, beside PySINDy.

    python benchmarks/laws.py [--seed 0] [--noise 0 0.001 0.01 0.1]

Each table has 1,000 rows, with Gaussian noise on the output as a share of its root mean square. algset gets the columns
in random order and a bound of 8 on the degree. PySINDy is told the output, regresses it on the monomials of the inputs
up to degree 4, and counts as right if any of four thresholds is. It cannot express a quotient or a root in that form.
"""

import argparse
import time
import warnings

import numpy as np
import pandas as pd
import sympy as sp
from pysindy import STLSQ
from sklearn.preprocessing import PolynomialFeatures

import algset

ROWS, DEGREE, THRESHOLDS = 1000, 8, (0.003, 0.03, 0.1, 0.3)
SLOW = {"v": (1, 2), "c": (3, 10)}
# The formula for each law's output, and the ranges of the inputs that are not uniform between 1 and 5.
LAWS = {
    "I.8.14": ("sqrt((x2 - x1)**2 + (y2 - y1)**2)", {}),
    "I.10.7": ("m / sqrt(1 - v**2/c**2)", SLOW),
    "I.12.1": ("mu*n", {}),
    "I.12.4": ("q / (4*pi*eps*r**2)", {}),
    "I.13.4": ("m*(u**2 + v**2 + w**2) / 2", {}),
    "I.14.3": ("m*g*z", {}),
    "I.15.3x": ("(x - u*t) / sqrt(1 - u**2/c**2)", {"x": (5, 10), "u": (1, 2), "c": (3, 20), "t": (1, 2)}),
    "I.15.1": ("m*v / sqrt(1 - v**2/c**2)", SLOW),
    "I.18.4": ("(m1*r1 + m2*r2) / (m1 + m2)", {}),
    "I.25.13": ("q / c", {}),
    "I.29.4": ("w / c", {"w": (1, 10), "c": (1, 10)}),
    "I.34.1": ("w / (1 - v/c)", SLOW),
    "I.34.27": ("h*w / (2*pi)", {}),
    "I.39.1": ("3*p*v / 2", {}),
    "I.39.22": ("n*k*t / v", {}),
    "I.43.31": ("mu*k*t", {}),
    "I.47.23": ("sqrt(g*p / rho)", {}),
    "II.2.42": ("k*a*(t2 - t1) / d", {}),
    "II.4.23": ("q / (4*pi*eps*r)", {}),
    "II.8.31": ("eps*e**2 / 2", {}),
    "II.11.3": ("q*e / (m*(w0**2 - w**2))", dict.fromkeys("qem", (1, 3)) | {"w0": (3, 5), "w": (1, 2)}),
    "II.11.27": ("n*a*eps*e / (1 - n*a/3)", {"n": (0, 1), "a": (0, 1), "eps": (1, 2), "e": (1, 2)}),
    "II.13.17": ("i / (2*pi*eps*c**2*r)", {}),
    "II.13.34": ("rho*v / sqrt(1 - v**2/c**2)", SLOW),
    "II.24.17": ("sqrt(w**2/c**2 - pi**2/d**2)", {"w": (4, 6), "c": (1, 2), "d": (2, 4)}),
    "II.27.18": ("eps*e**2", {}),
    "II.34.2": ("q*v*r / 2", {}),
    "II.34.29a": ("q*h / (4*pi*m)", {}),
    "II.36.38": ("u*h/(k*t) + u*a*m/(e*c**2*k*t)", dict.fromkeys("uhktamec", (1, 3))),
    "II.38.3": ("y*a*x / d", {}),
    "III.7.38": ("4*pi*mu*b / h", {}),
    "III.12.43": ("n*h / (2*pi)", {}),
    "III.15.14": ("h**2 / (8*pi**2*e*d**2)", {}),
    "III.19.51": ("-m*q**4 / (8*eps**2*h**2*n**2)", {}),
    "bonus 4": ("sqrt(2*(e - u - l**2/(2*m*r**2)) / m)", dict.fromkeys("mulr", (1, 3)) | {"e": (8, 12)}),
    "bonus 7": ("sqrt(8*pi*g*r/3 - a*c**2/d**2)", dict.fromkeys("grd", (1, 3)) | dict.fromkeys("ac", (1, 2))),
    "bonus 12": ("q*(4*pi*eps*v*d - q*d*y**3/(y**2 - d**2)**2) / (4*pi*eps*y**2)", {"y": (1, 3), "d": (4, 6)}),
    "bonus 17": ("(p**2 + m**2*w**2*x**2*(1 + a*x/y)) / (2*m)", {}),
    "bonus 19": ("-(c**4*k/r**2 + h**2*c**2*(1 - 2*a)) / (8*pi*g)", {}),
}
OUTPUT = sp.Symbol("output")


def monomials(expression, variables):
    return set(sp.Poly(expression, *variables).monoms())


def table_and_terms(text, ranges, noise, rng):
    """Return the rows of a law, output last, and the exponents of its equation cleared of roots and quotients."""
    formula = sp.sympify(text)
    inputs = sorted(formula.free_symbols, key=str)
    frame = pd.DataFrame({str(name): rng.uniform(*ranges.get(str(name), (1, 5)), ROWS) for name in inputs})
    values = sp.lambdify(inputs, formula)(*frame.to_numpy().T)
    frame["output"] = rng.normal(values, noise * np.sqrt(np.mean(values**2)))
    equation = OUTPUT**2 - formula**2 if "sqrt" in text else OUTPUT - formula
    return frame, monomials(sp.numer(sp.cancel(sp.together(equation))), [*inputs, OUTPUT])


def algset_finds(frame, terms, rng):
    result = algset.decompose(frame[rng.permutation(frame.columns)], DEGREE)
    equations = [equation for component in result for equation in component.equations]
    return len(equations) == 1 and monomials(equations[0].as_expr(), sp.symbols(list(frame))) == terms


def pysindy_finds(frame, terms, rng):
    library = PolynomialFeatures(4)
    features, output = library.fit_transform(frame.to_numpy()[:, :-1]), (0,) * (frame.shape[1] - 1) + (1,)
    fits = [STLSQ(threshold=threshold).fit(features, frame["output"].to_numpy()) for threshold in THRESHOLDS]
    return any({output, *((*own, 0) for own in library.powers_[fit.coef_[0] != 0])} == terms for fit in fits)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--noise", type=float, nargs="+", default=[0, 0.001, 0.01, 0.1])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    for noise in arguments.noise:
        rng = np.random.default_rng(arguments.seed)
        tables = {name: table_and_terms(*law, noise, rng) for name, law in LAWS.items()}
        for method in (algset_finds, pysindy_finds):
            missed, seconds = [], []
            for name, (frame, terms) in tables.items():
                start = time.process_time()
                if not method(frame, terms, rng):
                    missed.append(name)
                seconds.append(time.process_time() - start)
            right, shown = len(LAWS) - len(missed), ", ".join(missed) if len(missed) < 12 else "many"
            times = f"median {np.median(seconds):.2f} s, most {max(seconds):.1f} s"
            print(f"noise {noise:<6} {method.__name__:14} {right} of {len(LAWS)}; {times}; missed: {shown}", flush=True)


if __name__ == "__main__":
    main()
