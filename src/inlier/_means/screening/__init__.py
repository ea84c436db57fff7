"""Finds the bad rows behind `mean`, by tests that clean data pass whatever their shape."""
