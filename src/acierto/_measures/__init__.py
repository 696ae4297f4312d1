"""The catalogue: each formula, once."""
