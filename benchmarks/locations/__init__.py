"""`locate` beside the median, a kernel mode and an empirical null, each at its worst shift."""
