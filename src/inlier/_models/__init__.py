"""Regressions and covariance, built from the parts of the mean and location estimators."""
