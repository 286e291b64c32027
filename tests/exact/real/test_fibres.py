from dataclasses import replace

import pytest
import sympy as sp
from sympy.abc import w, x, y, z

from algset import AlgebraicSet
from algset.exact.certificates.evidence import Components

TORUS = [x**2 + y**2 - 1, z**2 + w**2 - 2]


def with_bases(verdict, status, field, bases):
    (prime,) = verdict.certificate.primes
    bases = tuple(tuple(map(sp.Rational, base)) for base in bases)
    return replace(verdict, status=status, field=field, certificate=Components((replace(prime, bases=bases),)))


def test_fibres_stand_in_for_the_hypersurface():
    verdict = AlgebraicSet(TORUS).irreducibility()
    (prime,) = verdict.certificate.primes
    assert (verdict.status, prime.equation, len(prime.bases), verdict.verify()) == ("irreducible", None, 3, True)
    first, second, real = prime.bases
    for bases in ((first, first, real), (first, second, first), (first, second), ((0, 1), second, real)):
        assert not with_bases(verdict, "irreducible", "real", bases).verify()


@pytest.mark.parametrize(
    ("generators", "field"),
    [([x**2 - 2 * y**2, z**2 + w**2 - 3], "complex"), ([x**2 + y**2 + 1, z**2 + w**2 - 2], "real")],
)
def test_no_fibres_prove_what_is_false(generators, field):
    zeros = AlgebraicSet(generators)
    assert zeros.irreducibility(field).status != "irreducible"
    verdict = zeros.irreducibility("rational")
    (first,) = verdict.certificate.primes[0].bases
    for k in range(5):
        assert not with_bases(verdict, "irreducible", field, (first, (k + 1, 7), (k, 1))).verify()
