"""Singular and z3 as independent judges. Each runs as a program, and ``None`` means that it ran out of time."""

import atexit
import math
import os
import select
import subprocess
from collections import Counter
from itertools import combinations

import mpmath
import psutil
import sympy as sp
import z3

from algset import Ideal

# Procedures for the scripts below. count() is the number of components over C of a prime ideal.
PRELUDE = """
LIB "primdec.lib";
LIB "rootsmr.lib";
system("--ticks-per-sec", 1000);
proc count(ideal P) {
  if (size(P) == 0) { return(1); }
  def S = absPrimdecGTZ(P); setring S; return(absolute_primes[1][2]);
}
"""


class Program:
    """A process that answers one question after another. It is started again after one that takes too long."""

    def __init__(self, command, prelude, closing):
        self.command, self.prelude, self.closing, self.process = command, prelude, closing, None

    def ask(self, text, seconds):
        """The limit is on CPU time, so that a busy machine gets the same answers."""
        if self.process is None:
            pipe = subprocess.PIPE
            self.process = psutil.Popen(self.command, stdin=pipe, stdout=pipe, stderr=subprocess.STDOUT)
            self.ask(self.prelude, math.inf)
        deadline, output = self.seconds() + seconds, b""
        self.process.stdin.write(f"{text}\n{self.closing}\n".encode())
        self.process.stdin.flush()
        while not output.endswith(b"END\n"):
            if select.select([self.process.stdout], [], [], 0.02)[0]:
                output += (chunk := os.read(self.process.stdout.fileno(), 2**16))
                if not chunk:
                    return self.stop()
            elif self.seconds() > deadline:
                return self.stop()
        return output.decode().removesuffix("END\n")

    def seconds(self):
        return sum(self.process.cpu_times()[:2])

    def stop(self):
        if self.process is not None:
            self.process.kill()
            self.process.communicate()
        self.process = None


SINGULAR = Program(["Singular", "-q", "--no-warn", "--no-rc", "--no-tty"], PRELUDE, '"END";')
Z3 = Program(["z3", "-in"], "", '(reset)(echo "END")')
atexit.register(SINGULAR.stop)
atexit.register(Z3.stop)


def singular(script, seconds):
    """The lines that the script prints after "=", split into words. As a procedure, it leaves no name behind."""
    output = SINGULAR.ask(f"proc question() {{\n{script}\n}}\nquestion(); kill question;", seconds)
    if output is not None and "   ? " in output:
        raise RuntimeError(f"Singular refused a script.\n{script}\n{output}")
    return output and [line.split()[1:] for line in output.splitlines() if line.startswith("=")]


def _as_named(ideal, name):
    return ideal.export("singular").split("ideal I")[1].join([f"ideal {name}", ""])


def check_ideal(ideal, complex_status, seconds):
    """Whether Singular finds the same dimension, degree and primes, and the same verdict over C."""
    primes = ideal.minimal_primes()
    script = ideal.export("singular") + "".join(_as_named(prime, f"P{i}") for i, prime in enumerate(primes))
    script += """ideal G = std(I); list L; int k; int same; if (dim(G) >= 0) { L = minAssGTZ(I); }
    "=", dim(G), mult(G), size(L);"""
    for index in range(len(primes)):
        script += f"""same = 0; for (k = 1; k <= size(L); k++) {{
        same = same + (size(reduce(L[k], std(P{index}))) + size(reduce(P{index}, std(L[k]))) == 0); }} "=", same;"""
    script += 'if (size(L) == 1) { "=", count(L[1]); } else { "=", size(L); }'
    if (lines := singular(script, seconds)) is None:
        return None
    (dimension, degree, count), *matches, (absolute,) = ([*map(int, line)] for line in lines)
    return (
        (dimension, count) == (ideal.dimension, len(primes))
        and (degree == ideal.degree or dimension < 0)
        and all(match == [1] for match in matches)
        and complex_status == status(absolute)
    )


def status(components):
    return ("empty", "irreducible", "reducible")[min(components, 2)]


def check_component(component, zeros, seconds):
    """Whether, given its constants, it is one component over C, of the dimension claimed, and lies in the set."""
    variables = "*".join(f"var({index + 1})" for index in range(len(component.variables)))
    script = f"""list L = minAssGTZ(I); ideal G = std(I); int alone = size(L) == 1 && size(reduce(L[1], G)) == 0;
    "=", alone, dim(G), count(I) == mult(std(eliminate(I, {variables}))), size(reduce(J, G));"""
    lines = singular(component.export("singular") + _as_named(zeros.ideal, "J") + script, seconds)
    return lines and lines == [["1", str(component.dimension), "1", "0"]]


def check_count(zeros, seconds):
    """Whether there are as many real points and complex roots as Singular counts."""
    script = '"=", nrRootsDeterm(std(I)), vdim(std(radical(I)));'
    lines, roots = singular(zeros.export("singular") + script, seconds), zeros.ideal.roots()
    real = (roots.imag == 0).all(axis=1).sum()
    return lines and list(map(int, lines[0])) == [len(zeros.points()), len(roots)] and real == len(zeros.points())


def are_distinct_zeros(zeros, points, digits):
    """Whether the points are distinct, and every generator's terms cancel on them to so many digits."""
    terms = [sp.Add.make_args(f) for f in zeros.generators]
    values = (sp.lambdify(zeros.variables, terms, "mpmath")(*point) for point in points)
    with mpmath.workdps(digits + 10):
        cancel = all(abs(sum(row)) <= sum(map(abs, row)) / 10**digits for rows in values for row in rows)
    return cancel and len(set(map(tuple, points))) == len(points)


def check_roots(ideal, seconds):
    """Whether Singular counts as many distinct complex roots, and as many real ones."""
    try:
        roots = ideal.roots()
    except ValueError:
        lines = singular(ideal.export("singular") + '"=", dim(std(I)) > 0;', seconds)
        return lines and lines == [["1"]]
    # The radical is slow to find, and is needed only if some root is multiple.
    script = f"""ideal G = std(I); if (vdim(G) != {len(roots)}) {{ G = std(radical(G)); }}
    int real; if (vdim(G) > 0) {{ real = nrRootsProbab(G); }} "=", vdim(G), real;"""
    lines = singular(ideal.export("singular") + script, seconds)
    return lines and lines == [[str(len(roots)), str((roots.imag == 0).all(axis=1).sum())]]


def _elimination(ideal, coordinates, image):
    """A script that defines J as the claimed image, and E as the image by elimination.

    One more variable inverts the denominators.
    """
    fractions, w = [f.as_numer_denom() for f in coordinates], sp.Symbol("q")
    graph = [below * y - above for y, (above, below) in zip(image.variables, fractions, strict=True)]
    names = (w, *ideal.variables, *image.variables)
    whole = Ideal([*ideal.generators, *graph, w * math.prod(below for _, below in fractions) - 1], names)
    gone = "*".join(f"var({index + 1})" for index in range(len(ideal.variables) + 1))
    claimed = _as_named(Ideal(image.generators, names), "J")
    return f"{whole.export('singular')}{claimed}ideal E = std(eliminate(I, {gone}));"


def check_image(ideal, coordinates, image, seconds):
    """Whether Singular's elimination gives the same ideal."""
    script = '"=", size(reduce(E, std(J))) + size(reduce(J, E));'
    lines = singular(_elimination(ideal, coordinates, image) + script, seconds)
    return lines and lines == [["0"]]


def check_truncated_image(parameters, coordinates, image, seconds):
    """Whether the generators vanish on the image, give all its equations up to their degree, and are minimal.

    Minimal generators of the homogenised ideal are as many in each degree, or more if the ideal is not homogeneous.
    """
    script = f"""ideal low; int k; for (k = 1; k <= ncols(E); k++) {{
      if (deg(E[k]) <= {image.complete_up_to}) {{ low = low, E[k]; }} }}
    "=", size(reduce(low, std(J))) + size(reduce(J, E)), homog(E);
    ideal M = simplify(minbase(homog(E, q)), 2); for (k = 1; k <= size(M); k++) {{ "=", deg(M[k]); }}"""
    lines = singular(_elimination(Ideal([], parameters), coordinates, image) + script, seconds)
    if lines is None:
        return None
    (missing, homogeneous), *degrees = ([*map(int, line)] for line in lines)
    theirs = Counter(degree for (degree,) in degrees if degree <= image.complete_up_to)
    ours = Counter(image.generator_counts)
    return missing == 0 and (ours == theirs if homogeneous else ours <= theirs)


def check_real(zeros, seconds):
    """One answer for each fact that the real components rest on: True, False or None.

    The components lie in the set and cover it. Each has a smooth real point off the others, so its real points are
    dense in it; as it is absolutely irreducible, it is then irreducible over R.
    """
    components = zeros.components()
    yield zeros.irreducibility().status == status(len(components))
    yield zeros.dimension == max((component.dimension for component in components), default=-1)
    yield from (check_component(component, zeros, seconds) for component in components)
    if zeros.dimension == 0:
        yield len(zeros.points()) == len(components)
        yield are_distinct_zeros(zeros, [[sp.N(x, 45) for x in point] for point in zeros.points()], 30)
    if zeros.ideal.dimension == 0:
        yield are_distinct_zeros(zeros, zeros.ideal.roots().tolist(), 13)
        yield check_count(zeros, seconds)
        return
    yield _has_point(False, [zeros.generators], [component.generators for component in components], seconds)
    for component in components:
        others = [other.generators for other in components if other is not component]
        yield _has_point(True, [component.generators], [*others, _minors(component)], seconds)


def _minors(component):
    rank = len(component.variables) - component.dimension
    if rank in (0, len(component.variables)):
        return [sp.S.One]
    jacobian = sp.Matrix(component.generators).jacobian(component.variables)
    rows, columns = (list(combinations(range(size), rank)) for size in jacobian.shape)
    return [_determinant(jacobian.extract(r, c).tolist()) for r in rows for c in columns]


def _determinant(rows):
    """Laplace's expansion, left unexpanded for z3."""
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sp.Add(*((-1) ** j * rows[0][j] * _determinant(minor) for j, minor in enumerate(minors))) if rows else 1


def _has_point(expected, on, off, seconds):
    """Whether z3 agrees that a real point does, or does not, solve all systems ``on`` and none of those ``off``."""
    solver, known = z3.Solver(), {}

    def term(node):
        if node.is_Rational:
            return z3.RealVal(str(node))
        if node.is_Add or node.is_Mul:
            return (z3.Sum if node.is_Add else z3.Product)([term(argument) for argument in node.args])
        if node.is_Pow and node.exp.is_Integer:
            return math.prod([term(node.base)] * node.exp)
        if node not in known:
            known[node] = variable = z3.FreshReal()
            if not node.is_Symbol:
                # An algebraic number: the root of its minimal polynomial in a tiny interval.
                near, a = sp.Rational(str(node.evalf(25))), sp.Dummy()
                known[a] = variable
                width = (1 + abs(near)) / 10**20
                solver.add(term(sp.minimal_polynomial(node, a)) == 0)
                solver.add(term(near - width) < variable, variable < term(near + width))
        return known[node]

    solver.add([term(f) == 0 for system in on for f in system])
    solver.add([z3.Or([term(f) != 0 for f in system]) for system in off])
    answer = (Z3.ask(f"(set-logic QF_NRA){solver.to_smt2()}", seconds) or "").strip()
    return {"sat": expected, "unsat": not expected}.get(answer)
