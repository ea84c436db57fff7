"""Regressions and covariance beside their peers."""
