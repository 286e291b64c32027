"""The FLINT calls that may run in a child process, and their data as JSON. It imports nothing from algset."""

from collections.abc import Callable
from typing import Any

from flint import ctx, fmpq, fmpq_mat, fmpq_mpoly, fmpq_mpoly_ctx, fmpq_poly, fmpz_poly, nmod_mpoly_ctx, nmod_poly


def encode(value: Any) -> Any:
    """Return FLINT values as JSON data. Python limits the length of decimal integers, so they are hexadecimal."""
    if isinstance(value, list | tuple):
        return list(map(encode, value))
    if isinstance(value, fmpq):
        return f"{int(value.p):x}/{int(value.q):x}"
    if isinstance(value, fmpq_poly):
        return {"numbers": encode(value.coeffs())}
    if isinstance(value, fmpq_mat):
        return {"numbers": encode(value.entries()), "rows": value.nrows(), "columns": value.ncols()}
    if isinstance(value, fmpq_mpoly):
        monomials = [list(map(int, monomial)) for monomial in value.monoms()]
        return {"numbers": encode(value.coeffs()), "variables": value.context().nvars(), "monomials": monomials}
    return value


def decode(data: Any) -> Any:
    if isinstance(data, list):
        return list(map(decode, data))
    if isinstance(data, str):
        return fmpq(*(int(part, 16) for part in data.split("/")))
    if not isinstance(data, dict):
        return data
    numbers = decode(data["numbers"])
    if "rows" in data:
        return fmpq_mat(data["rows"], data["columns"], numbers)
    if "monomials" in data:
        ring = fmpq_mpoly_ctx.get(("x", data["variables"]), "degrevlex")
        return ring.from_dict(dict(zip(map(tuple, data["monomials"]), numbers, strict=True)))
    return fmpq_poly(numbers)


def _sign_variations(f: fmpq_poly, low: fmpq, high: fmpq) -> int:
    """Count the sign changes of the coefficients, once the interval is mapped onto the positive numbers."""
    on_unit_interval = f(fmpq_poly([low, high - low])).numer()
    signs = [c > 0 for c in fmpz_poly(on_unit_interval.coeffs()[::-1])(fmpz_poly([1, 1])).coeffs() if c]
    return sum(map(bool.__ne__, signs, signs[1:]))


def _complex_roots(f: fmpq_poly, bits: int) -> list[list[fmpq]]:
    """Disjoint boxes around the roots: the middle and radius of the real part, and then of the imaginary part."""
    with ctx.workprec(bits):
        roots: list[Any] = f.complex_roots()
        parts = [(root.real, root.imag) for root, _ in roots]
        return [[end.fmpq() for part in pair for end in (part.mid(), part.rad())] for pair in parts]


def _is_smooth_section(f: fmpq_mpoly, prime: int, chart: list[list[int]], abscissas: list[int], degree: int) -> bool:
    """Whether, modulo the prime and on the chart's plane, f is irreducible of this degree and has a simple point."""
    plane, space = (nmod_mpoly_ctx.get(("x", n), ordering="degrevlex", modulus=prime) for n in (2, len(chart)))
    u, t = plane.gens()
    image = space.from_dict({monomial: int(c.p) % prime for monomial, c in f.terms()})
    curve = image.compose(*(a * u + b * t + c for a, b, c in chart))
    if [g.total_degree() for g, _ in curve.factor()[1]] != [degree]:
        return False
    fibres = (curve.subs({0: abscissa}) for abscissa in abscissas)
    roots = (nmod_poly([fibre[0, power] for power in range(degree + 1)], prime).roots() for fibre in fibres)
    return any(multiplicity == 1 for some in roots for _, multiplicity in some)


TASKS: dict[str, Callable[..., Any]] = {
    "factor": lambda f: [factor for factor, _ in f.factor()[1]],
    "discriminant": lambda f, variable: f.discriminant(variable),
    "resultant": lambda f, g, variable: f.resultant(g, variable),
    "gcd": lambda f, g: f.gcd(g),
    "compose": lambda f, values: f.compose(*values),
    "product": lambda f, g, power: f * g**power,
    "inverse": lambda element, modulus: element.xgcd(modulus)[1],
    "echelon": lambda matrix: matrix.rref()[0],
    "sign variations": _sign_variations,
    "complex roots": _complex_roots,
    "smooth section": _is_smooth_section,
}


def perform(task: str, operands: list[Any]) -> Any:
    """Run a task on encoded operands, and return its encoded result."""
    return encode(TASKS[task](*decode(operands)))
