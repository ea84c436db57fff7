"""The true centre of data in which many rows, even most, are wrong."""
