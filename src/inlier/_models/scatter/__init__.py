"""The covariance of a good majority."""
