"""The model of a cloud as a mixture of sets and a background."""
