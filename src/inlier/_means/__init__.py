"""Means of a good majority, and lists of means when the good rows are a minority."""
