"""Corruption before noise: most rows are one value plus noise, and the rest were moved before the noise was added."""
