"""How suspect each row is, and the verdict on rows that were not there to be fitted."""
