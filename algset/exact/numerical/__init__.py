"""Complex roots of square systems: found in floating point, and then proved in ball arithmetic."""
