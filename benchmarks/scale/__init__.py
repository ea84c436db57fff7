"""Rows in a large file, on a cluster and on a GPU, and very wide rows."""
