"""Verdicts on irreducibility, with proofs that can be checked."""
