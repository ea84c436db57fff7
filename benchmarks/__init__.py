"""Accuracy and time of inlier beside its peers. Run `python -m benchmarks` from the root of the checkout."""
