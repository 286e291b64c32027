"""Real algebraic numbers, and the real points of a zero set."""
