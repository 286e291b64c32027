"""From floats to equations that a person can read or prove."""
