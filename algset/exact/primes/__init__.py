"""Irreducible components over Q and over C."""
