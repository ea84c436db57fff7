"""`list_means` and `mean` beside clusterings and medians."""
