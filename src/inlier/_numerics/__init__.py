"""Small numerical routines that know nothing of the product's models."""
