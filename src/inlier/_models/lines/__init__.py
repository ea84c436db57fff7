"""Every linear model that explains enough of the rows."""
