import copy
from dataclasses import replace

import pytest
import sympy as sp
from hypothesis import given
from sympy.abc import x, y, z

from algset import AlgebraicSet
from algset.exact.certificates.evidence import Components, Graph
from algset.strategies import ideals

FIELDS = ("rational", "complex", "real")
STATUSES = {"i": "irreducible", "r": "reducible", "e": "empty", "u": "undecided"}
CIRCLE, LINES, LINE_AND_POINT = x**2 + y**2 - 1, x**2 - 2 * y**2, x**3 + 2 * y**3 - 6 * x * y + 4


def verdict_on(*generators, field="real"):
    return AlgebraicSet(generators).irreducibility(field)


def with_prime(verdict, **changes):
    (prime,) = verdict.certificate.primes
    return replace(verdict, certificate=Components((replace(prime, **changes),)))


@pytest.mark.parametrize(
    ("generators", "initials"),
    [
        ([y - x**3], "iii"),
        ([CIRCLE**2], "iii"),
        ([x * y - 1], "iii"),
        ([x * y], "rrr"),
        ([LINES], "irr"),
        ([x**2 + y**2], "iri"),
        ([x**2 + y**2 + 1], "iie"),
        ([x**3 - 2 * y**3], "iri"),
        ([LINE_AND_POINT], "irr"),
        ([(x**2 + y**2 + 1) * (x - y)], "rri"),
        ([(x**2 - 1) ** 2 + y**4 + y**2], "iir"),
        ([x * y - 1, x], "eee"),
        ([x**2 - 2, y**2 + 3], "ire"),
        ([x**2 + y**2 + z**2 - 4, (x - 1) ** 2 + y**2 - 1], "iii"),
        ([x**2 + z**2 - 1, CIRCLE], "rrr"),
    ],
)
def test_each_field_has_its_own_verdict_and_no_other_status_verifies(generators, initials):
    for field, initial in zip(FIELDS, initials, strict=True):
        verdict = verdict_on(*generators, field=field)
        assert [s for s in STATUSES.values() if replace(verdict, status=s).verify()] == [STATUSES[initial]]
        assert verdict.status == STATUSES[initial]
        assert verdict.reason.endswith(".")


@given(ideals((x, y, z)))
def test_every_verdict_verifies(ideal):
    zeros = AlgebraicSet(ideal.generators, ideal.variables)
    assert all(zeros.irreducibility(field).verify() for field in FIELDS)


@pytest.mark.parametrize("coordinates", [(x, x**2 + 1), (1, 1), (x**2, x**4), (x,), (x, "x**2"), (x, 1.0 * x**2)])
def test_a_wrong_or_partial_parametrisation_fails(coordinates):
    assert not replace(verdict_on(y - x**2), certificate=Graph(coordinates)).verify()


@pytest.mark.parametrize("field", FIELDS)
def test_one_component_does_not_prove_a_union_irreducible(field):
    union = verdict_on((y - x**2) * CIRCLE, field=field)
    for part in (y - x**2, CIRCLE):
        assert not replace(union, status="irreducible", certificate=verdict_on(part, field=field).certificate).verify()


@pytest.mark.parametrize("field", FIELDS)
def test_a_repeated_foreign_or_missing_prime_fails(field):
    circle, other = verdict_on(CIRCLE, field=field), verdict_on(CIRCLE - 1, field=field)
    own = circle.certificate.primes
    for status, primes in [("reducible", own * 2), ("reducible", own + other.certificate.primes), ("empty", ())]:
        assert not replace(circle, status=status, certificate=Components(primes)).verify()


def test_a_product_cannot_pass_for_a_prime():
    (prime,) = verdict_on(LINES, field="rational").certificate.primes
    (free,), t = prime.free, sp.Symbol("t")
    forged = replace(prime, generators=(x**2 - y**2,), equation=t**2 - free**2)
    assert not replace(
        verdict_on(x**2 - y**2, field="rational"), status="irreducible", certificate=Components((forged,))
    ).verify()


def test_conjugate_lines_cannot_pass_for_one_component():
    lines = replace(verdict_on(LINES, field="complex"), status="irreducible")
    (prime,) = lines.certificate.primes
    for factor in (prime.equation, sp.Poly(prime.equation, sp.Symbol("t")).monic().as_expr()):
        assert not with_prime(lines, minimal_polynomial=sp.Symbol("a"), factor=factor).verify()


def test_real_points_can_be_neither_hidden_nor_invented():
    circle, lines = verdict_on(CIRCLE), verdict_on(LINES)
    (change,) = circle.certificate.primes[0].sign_changes
    assert not replace(with_prime(circle, sign_changes=()), status="empty").verify()
    assert not with_prime(circle, sign_changes=(change._replace(negative=change.positive),)).verify()
    assert not replace(with_prime(circle, sign_changes=(change, change)), status="reducible").verify()
    assert not replace(with_prime(verdict_on(CIRCLE + 2), sign_changes=(change,)), status="irreducible").verify()
    one = lines.certificate.primes[0].sign_changes[:1]
    assert not replace(with_prime(lines, sign_changes=one), status="irreducible").verify()


def test_a_stray_point_cannot_be_left_out():
    assert not replace(with_prime(verdict_on(LINE_AND_POINT), below=()), status="irreducible").verify()


@pytest.mark.parametrize("part", ["generators", "free", "form", "equation", "minimal_polynomial", "factor", "below"])
@pytest.mark.parametrize("junk", [None, "x", 0, (x, y), (None,)])
def test_a_damaged_certificate_fails_without_an_error(part, junk):
    assert not with_prime(verdict_on(LINE_AND_POINT), **{part: junk}).verify()


def test_a_verdict_is_not_mistaken_for_a_truth_value():
    with pytest.raises(TypeError, match="status"):
        bool(verdict_on(x * y))


def test_sets_and_verdicts_can_be_copied_after_use():
    zeros = AlgebraicSet([LINES])
    verdict, components = zeros.irreducibility(), zeros.components()
    zeros.distances([[1, 2]])
    assert copy.deepcopy(verdict).verify()
    assert copy.deepcopy((zeros, components)) == (zeros, components)
