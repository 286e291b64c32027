"""Many sets: propose, score, split, merge and assign."""
