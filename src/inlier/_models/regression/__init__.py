"""`regress`: a trimmed start, then a score that shifts do not bias, then a check for shifts that follow X."""
